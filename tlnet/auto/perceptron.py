"""A perceptron with one hidden layer, which learns what the blend has left to explain.

scikit-learn's cannot start from given scores or learn from shares of several labels, and would train each of the
copies in turn.
"""

import numpy as np
from scipy.special import log_softmax, softmax

N_COPIES, N_EPOCHS, BATCH = 4, 15, 256
RATE, DECAY = 0.01, 0.5


class Perceptron:
    """Copies that are trained side by side, each without one part of the rows, to correct the scores `offset`.

    Each row of Y sums to one. `held_out` has each row's correction by the copy that did not see it.
    """

    def __init__(self, X: np.ndarray, offset: np.ndarray, Y: np.ndarray, rng: np.random.Generator) -> None:
        (m, d), rows = X.shape, np.arange(len(X))
        part, Y = rng.permutation(m) % N_COPIES, Y.astype(np.float32)
        sees = (part != np.arange(N_COPIES)[:, None])[..., None]
        n_units = int(np.clip(8 * Y.shape[1], 48, 96))
        self.W = rng.standard_normal((d, N_COPIES * n_units), np.float32) / np.float32(np.sqrt(d))
        self.V = np.zeros((N_COPIES, n_units, Y.shape[1]), np.float32)
        moments = [(np.zeros_like(weights), np.zeros_like(weights)) for weights in (self.W, self.V)]
        # With very many rows, fewer passes over them make enough steps.
        n_epochs, n_batches, step, best = min(N_EPOCHS, 1 + 600_000 // m), -(-m // BATCH), 0, np.inf
        for _ in range(n_epochs):
            for batch in np.array_split(rng.permutation(m), n_batches):
                slopes, step = self.slopes(X[batch], offset[batch], Y[batch], sees[:, batch]), step + 1
                # Adam with decoupled weight decay (Loshchilov and Hutter 2019), at a rate that falls to zero.
                rate = RATE * (1 - step / (n_epochs * n_batches)) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
                for weights, slope, (mean, square) in zip((self.W, self.V), slopes, moments, strict=True):
                    mean += 0.1 * (slope - mean)
                    square += 0.01 * (slope**2 - square)
                    weights -= rate * (mean / (np.sqrt(square) + 1e-4) + DECAY * weights)
            held_out = (self._hidden(X) @ self.V)[part, rows]
            if (loss := -np.vdot(Y, log_softmax(offset + held_out, axis=1))) < best:
                best, kept = loss, (self.W.copy(), self.V.copy(), held_out)
        self.W, self.V, self.held_out = kept

    def predict(self, X: np.ndarray) -> np.ndarray:
        """The copies' mean correction."""
        return (self._hidden(X) @ self.V).mean(axis=0)

    def slopes(self, X: np.ndarray, offset: np.ndarray, Y: np.ndarray, sees: np.ndarray) -> list[np.ndarray]:
        """The gradients by W and by V of the cross-entropy, summed over the copies and the rows that each sees."""
        H = self._hidden(X)
        errors = (softmax(H @ self.V + offset, axis=2) - Y) * sees
        back = (errors @ self.V.swapaxes(1, 2)) * (H > 0)
        return [X.T @ back.swapaxes(0, 1).reshape(len(X), -1), H.swapaxes(1, 2) @ errors]

    def _hidden(self, X: np.ndarray) -> np.ndarray:
        """(copies, rows, units)"""
        return np.maximum(X @ self.W, 0).reshape(len(X), N_COPIES, -1).swapaxes(0, 1)
