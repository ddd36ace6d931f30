"""Propagation-based ICA, the paper's second baseline."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from tlnet.classifiers.ica import ICA
from tlnet.memo import remember
from tlnet.network import Network
from tlnet.structure.propagation import Propagation


class PICA(ICA):
    """ICA with each node's row of P appended to its features.

    The rows are scaled to length one; `PICA.as_published()` leaves them, and the features, as they are.

    P is dense, so networks past `propagation.MAX_DENSE_NODES` are refused. `alpha`, `affinity` and `sigma`
    are those of `Propagation`, and the other parameters those of `ICA`.

    Fang, Yin and Zhu (2013), V-B.

    Examples
    --------
    >>> path = Network(np.eye(4, k=1), labels=["red", None, None, "blue"])
    >>> PICA(random_state=0).fit(path).predict().tolist()
    ['red', 'red', 'blue', 'blue']
    """

    def __init__(
        self,
        classifier: Any = None,
        *,
        alpha: float = 0.9,
        affinity: str = "edges",
        sigma: float | None = None,
        aggregate: str = "proportion",
        refits: int = 2,
        scale_features: bool = True,
        max_iter: int = 20,
        random_state: int | None = None,
    ) -> None:
        super().__init__(
            classifier,
            aggregate=aggregate,
            refits=refits,
            scale_features=scale_features,
            max_iter=max_iter,
            random_state=random_state,
        )
        self.alpha, self.affinity, self.sigma = alpha, affinity, sigma

    def _networks(self, target: Network, source: Any) -> dict[str, Any]:
        return super()._networks(target, source) | {
            "propagation": partial(Propagation.of, alpha=self.alpha, affinity=self.affinity, sigma=self.sigma),
            "structure_features": lambda _, P: remember(("rows", P.key, self.scale_features), lambda: self._rows(P)),
        }

    def _rows(self, P: Propagation) -> Any:
        rows = P.toarray(np.float32)
        rows = normalize(rows, copy=False) if self.scale_features else rows
        # P is zero between components, which on a fragmented network is most of it.
        return sparse.csr_array(rows) if 2 * np.count_nonzero(rows) < rows.size else rows
