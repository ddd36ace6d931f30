"""The second stage: trees and a perceptron learn from the blend's held-out scores, and from what surrounds a node.

The blend gives a view one weight everywhere. These can trust links here and features there, and can learn that one
class links to another. Each scores the known nodes with models that were not fitted to them.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse
from scipy.special import log_softmax, softmax
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingClassifier

from tlnet.auto import descriptions as describe
from tlnet.auto.folds import Folds, Scores
from tlnet.auto.perceptron import Perceptron
from tlnet.network import Network
from tlnet.structure.scaling import scaled_features

# With fewer labels than these, a stage gains nothing.
LABELS_FOR_TREES, LABELS_FOR_PERCEPTRON = 400, 1_500
# Inputs and outputs both grow with the classes, so the cost grows with their square.
MAX_CLASSES = 100


def second_stage(
    network: Network, folds: Folds, blended: Scores, views: list[Scores], seed: int
) -> Iterator[tuple[str, Scores]]:
    """Corrections to the `blended` scores, by name, from the stages that the labels can pay for."""
    if len(folds.held_out) < LABELS_FOR_TREES or not views or folds.truth.shape[1] > MAX_CLASSES:
        return
    chances = blended.map(lambda part: softmax(part, axis=1))
    X = scaled_features(network)
    few, measured = X is not None and X.shape[1] <= 32, describe.measured(network).any()
    own = X.toarray() if X is not None and few else describe.topics(network)[:, :16]
    common, features = [chances, folds.fixed(describe.roles(network)), folds.fixed(describe.lengths(network))], [own]
    for A in describe.directions(network):
        mean = describe.averaging(A)
        features += [near := mean @ own, mean @ near]
        common += _labels_around(folds, A.sign().astype(np.float32) @ folds.labels(), mean)

    # Trees choose among their inputs at random, so the topics of words, which are mostly noise, would dilute them.
    close = describe.closeness(network)
    inputs = [*common, folds.fixed(describe.structure(network)), folds.pick(close @ folds.labels())]
    inputs += map(folds.fixed, [*features, close @ own] if few or measured else [])
    yield "trees", _correction(_forest(inputs + (views if network.multilabel else []), folds, seed), chances)
    if len(folds.held_out) >= LABELS_FOR_PERCEPTRON:
        yield "perceptron", _perceptron(network, [*common, *map(folds.fixed, features), *views], folds, blended, seed)
        # Boosting grows trees for each class, and adds to the others only where it has thresholds to find.
        if measured and folds.truth.shape[1] == 2 and (folds.truth > 0.5).sum(axis=0).min() >= 10:
            yield "boosted trees", _correction(_boosted(inputs, folds, seed), chances)


def _labels_around(folds: Folds, counts: np.ndarray, mean: sparse.csr_array) -> Iterator[Scores]:
    """The neighbours' known labels, and their mean over the neighbours: as counts and as shares."""
    for votes in map(folds.pick, (counts, mean @ counts)):
        yield votes.map(np.log1p)
        yield votes.map(lambda part: (part + 0.5 / part.shape[1]) / (part.sum(axis=1, keepdims=True) + 0.5))


def _correction(found: Scores, chances: Scores) -> Scores:
    """What turns the log of the blend's `chances` into that of those `found`, but for ruling a class out."""
    return Scores(*(np.log(0.95 * ours / (theirs + 1e-9) + 0.05) for ours, theirs in zip(found, chances, strict=True)))


def _forest(inputs: list[Scores], folds: Folds, seed: int) -> Scores:
    """Extremely randomised trees (Geurts, Ernst and Wehenkel 2006). Held-out nodes get their out-of-bag chances."""
    X, Y = np.hstack([part.held_out for part in inputs]), folds.truth
    # Few rows make trees cheap and unsteady, so there are more of them.
    n_trees, leaf, tried = int(np.clip(120_000 // len(Y), 80, 160)), 3, 0.3
    if (Y.max(axis=1) < 1).any():
        # Several labels a node make the targets noisier and the inputs many.
        n_trees, leaf, tried = 50, 8, 0.1
    forest = ExtraTreesRegressor(n_trees, min_samples_leaf=leaf, max_features=tried, random_state=seed)
    n_drawn = min(len(Y), 20_000, 20_000_000 // Y.shape[1] ** 2)
    forest.set_params(bootstrap=True, max_samples=n_drawn, oob_score=True).fit(X, Y)
    return Scores(_in_blocks(forest.predict, inputs), forest.oob_prediction_)


def _boosted(inputs: list[Scores], folds: Folds, seed: int) -> Scores:
    """Gradient boosting, three times, each without a third of the known nodes."""
    X, y = np.hstack([part.held_out for part in inputs]), folds.truth.argmax(axis=1)
    settings = {"max_leaf_nodes": 16, "min_samples_leaf": 30, "max_features": 0.25, "max_bins": 63}
    nodes, held_out = [], np.empty(folds.truth.shape)
    for rows in y.argsort(kind="stable").argsort() % 3 == np.arange(3)[:, None]:
        model = HistGradientBoostingClassifier(learning_rate=0.07, early_stopping=False, random_state=seed, **settings)
        held_out[rows] = model.fit(X[~rows], y[~rows]).predict_proba(X[rows])
        nodes.append(_in_blocks(model.predict_proba, inputs))
    return Scores(np.mean(nodes, axis=0), held_out)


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
