"""What one stage of `AutoClassifier` hands to the next."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Verdict:
    """Every node's chances, and those that the known nodes got from fits that were not shown their labels.

    Attributes
    ----------
    chances : (nodes, classes)
        Rows sum to one, or to less where a node may have no label at all.
    rows : (m,) the positions of the held-out known nodes
    held_out : (m, classes) their out-of-fold chances
    """

    chances: np.ndarray
    rows: np.ndarray
    held_out: np.ndarray
