"""The known labels, several times over: once whole, and once without each fold."""

import numpy as np

N_FOLDS = 10
ENOUGH_NODES = 1_000
MAX_CELLS = 3_000_000


class Folds:
    """Copy 0 shows every known label; copy f hides the known nodes of fold f."""

    def __init__(self, indicator: np.ndarray, rng: np.random.Generator) -> None:
        self.n_nodes, self.n_classes = indicator.shape
        self.rows = np.flatnonzero(indicator.any(axis=1))
        Y, m = indicator[self.rows], len(self.rows)
        self.Y = (Y / Y.sum(axis=1, keepdims=True)).astype(np.float32)
        affordable = max(2, MAX_CELLS // indicator.size)
        parts = min(m, N_FOLDS if affordable >= N_FOLDS else 5)
        copies = min(parts, affordable, -(-ENOUGH_NODES * parts // m)) if m > 1 else 0
        # Dealt out class by class, so that every copy keeps the classes in proportion.
        fold = np.empty(m, dtype=int)
        fold[np.lexsort((rng.random(m), Y.argmax(axis=1)))] = 1 + np.arange(m) % parts
        self.shown = fold[:, None] != np.arange(1 + copies)
        hidden, self.copy = np.nonzero(~self.shown)
        self.hidden, self.truth = self.rows[hidden], self.Y[hidden]
        self.labels = self.Y[:, None] * self.shown[:, :, None]
        self.counts = self.labels.sum(axis=0)

    def on_nodes(self, values: np.ndarray) -> np.ndarray:
        out = np.zeros((self.n_nodes, *values.shape[1:]), np.float32)
        out[self.rows] = values
        return out
