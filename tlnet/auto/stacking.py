"""The second stage: trees and a perceptron learn from the blend's held-out scores, and from what surrounds a node.

The blend gives a view one weight everywhere. These can trust links here and features there, and can learn that one
class links to another. Each scores the known nodes with models that were not fitted to them.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import log_softmax, softmax
from sklearn.ensemble import ExtraTreesRegressor

from tlnet.auto import descriptions as describe
from tlnet.auto.folds import Folds, Scores
from tlnet.auto.perceptron import Perceptron
from tlnet.network import Network
from tlnet.structure.scaling import scaled_features

# With fewer labels than these, a stage gains nothing.
LABELS_FOR_TREES, LABELS_FOR_PERCEPTRON = 400, 1_000


def second_stage(
    network: Network, folds: Folds, blended: Scores, views: list[Scores], seed: int
) -> Iterator[tuple[str, Scores]]:
    """Corrections to the `blended` scores, by name, from the stages that the labels can pay for."""
    if len(folds.held_out) < LABELS_FOR_TREES:
        return
    chances = blended.map(lambda part: softmax(part, axis=1))
    inputs = [chances, *_surroundings(network, folds)]
    yield "trees", _trees(inputs, folds, chances, seed)
    if len(folds.held_out) >= LABELS_FOR_PERCEPTRON:
        yield "perceptron", _perceptron(network, inputs + views, folds, blended, seed)


def _surroundings(network: Network, folds: Folds) -> Iterator[Scores]:
    """A node's role and main features; and, in each direction, the features and labels one and two steps away."""
    X = scaled_features(network)
    own = X.toarray() if X is not None and X.shape[1] <= 32 else describe.topics(network)[:, :16]
    yield from map(folds.fixed, (describe.roles(network), describe.lengths(network), own))
    for A in describe.directions(network):
        mean = describe.averaging(A)
        yield from map(folds.fixed, (near := mean @ own, mean @ near))
        counts = A.sign().astype(np.float32) @ folds.labels()
        for votes in map(folds.pick, (counts, mean @ counts)):
            yield votes.map(np.log1p)
            yield votes.map(lambda part: (part + 0.5 / part.shape[1]) / (part.sum(axis=1, keepdims=True) + 0.5))


def _trees(inputs: list[Scores], folds: Folds, chances: Scores, seed: int) -> Scores:
    """Extremely randomised trees (Geurts, Ernst and Wehenkel 2006). Held-out nodes get their out-of-bag chances."""
    X, Y = np.hstack([part.held_out for part in inputs]), folds.truth
    forest = ExtraTreesRegressor(
        80, min_samples_leaf=3, max_features=0.3, bootstrap=True, max_samples=min(len(Y), 20_000), oob_score=True
    )
    forest.set_params(random_state=seed).fit(X, Y)
    found = Scores(_in_blocks(forest.predict, inputs), forest.oob_prediction_)
    # A forest gives many classes no chance at all; a little of the blend's keeps them in order.
    return Scores(*(np.log(0.95 * ours / (theirs + 1e-9) + 0.05) for ours, theirs in zip(found, chances, strict=True)))


def _perceptron(network: Network, inputs: list[Scores], folds: Folds, blended: Scores, seed: int) -> Scores:
    X = np.hstack([part.held_out for part in inputs])
    mean, spread = X.mean(axis=0), X.std(axis=0) + 1e-3
    if (T := describe.topics(network)).shape[1] > 32:
        # All the topics too. They are many and mostly noise, so each counts less than any other input.
        T = T / np.sqrt(T.std(axis=0))
        wide = [describe.centred(Z) for Z in (T, *(describe.averaging(A) @ T for A in describe.directions(network)))]
        inputs, extra = inputs + [folds.fixed(Z) for Z in wide], sum(Z.shape[1] for Z in wide)
        mean, spread = np.pad(mean, (0, extra)), np.pad(spread, (0, extra), constant_values=1 / 6)
        X = np.hstack([part.held_out for part in inputs])

    def scaled(X: np.ndarray) -> np.ndarray:
        return np.pad(((X - mean) / spread).clip(-5, 5), ((0, 0), (0, 1)), constant_values=1).astype(np.float32)

    model = Perceptron(scaled(X), log_softmax(blended.held_out, axis=1), folds.truth, np.random.default_rng(seed))
    return Scores(_in_blocks(lambda X: model.predict(scaled(X)), inputs), model.held_out)


def _in_blocks(predict: Callable[[np.ndarray], np.ndarray], inputs: list[Scores]) -> np.ndarray:
    """The predictions for all nodes, whose inputs are never joined all at once."""
    blocks = (slice(start, start + 50_000) for start in range(0, len(inputs[0].nodes), 50_000))
    return np.vstack([predict(np.hstack([part.nodes[rows] for part in inputs])) for rows in blocks], dtype=np.float32)
