"""What a source can give: weights, for the views and for self-training, and its own model if that fits the target."""

from dataclasses import dataclass, field

import numpy as np

from tlnet.classifiers.auto.blend import Guess, default_guesses, fit_weights
from tlnet.classifiers.auto.folds import Folds
from tlnet.classifiers.auto.self_training import UNCHANGED, rehearse_rounds
from tlnet.classifiers.auto.source_model import labels_hash, source_model
from tlnet.classifiers.auto.views import OWN_FEATURES, PRIOR, feature_descriptions, views
from tlnet.memo import remember
from tlnet.network import Network
from tlnet.structure.embedding import principal_axes

# The differences in `profile` that each divide the likeness of two networks by e.
PROFILE_SCALES = np.array([1.0, 0.5, 0.07])
# Added under the root in `profile`, whose steep start would magnify chance correlations.
ROOT_OFFSET = 0.003
# The held-out nodes it takes to give a twin of the target even odds, and past which the odds stop rising.
FEW_CHECKS, MANY_CHECKS = 8, 24
# How much likelier a source is to help with its model than with its weights alone.
MODEL_ODDS = 3.0
# Self-training fades out between these numbers of labels a class. Past them it has little to mend, and a source
# whose own first scores are worse than the target's would have it overrule good ones.
SCARCE, PLENTY = 8, 32
# A source that is heeded less than this is spared its rehearsal of self-training.
LEAST_HEED = 0.05


@dataclass
class Gift:
    """What one source offers: guesses, views by name, and a mask of the target's classes that they cover."""

    likeness: float
    covered: np.ndarray
    skill: float = 0.0
    guesses: list[Guess] = field(default_factory=list)
    views: dict[str, np.ndarray] = field(default_factory=dict)


def gift(source: Network, name: str, target: Network, folds: Folds, names: list[str], seed: int) -> Gift:
    """What `source` offers a target whose own views have these `names`. Without two classes, nothing."""
    gaps = (profile(source, seed) - profile(target, seed)) / PROFILE_SCALES
    offer = Gift(float(np.exp(-np.nansum(gaps**2))), np.zeros(folds.prior.shape[1], dtype=bool))
    counts = source.indicator.sum(axis=0)
    if np.count_nonzero(counts) < 2 or source.known.sum() < 2:
        return offer
    # As many labels a class as the target has: the best weights depend on how many there are.
    n_shown = max(2, round(len(folds.rows) * np.count_nonzero(counts) / len(target.classes)))
    weights = rehearse(source, n_shown, names, seed)
    # Likeness can mislead, so a source is heeded only as far as the target has labels to check it with.
    odds = offer.likeness * (min(folds.teachable().sum(), MANY_CHECKS) / FEW_CHECKS) ** 3
    # If no view earns a weight in the rehearsal, the source's labels are noise and it has nothing to teach.
    offer.skill = min(1.0, sum(weights.values())) ** 2

    def rounds() -> np.ndarray:
        key = ("rounds", labels_hash(source), n_shown, tuple(names), seed)
        return remember((source.fingerprint, key), lambda: rehearse_rounds(source, n_shown, weights, seed))

    # Both networks have features if the target has that view and the source has rehearsed it.
    offer.guesses.append(Guess(weights, offer.skill * odds, name, rounds if "features" in weights else None))
    # Rivals as bold as the source, or on an easy target it would win by the size of its weights alone.
    offer.guesses += default_guesses(names, sum(weights.values()), offer.skill * odds)

    classes = target.shared_classes(source).intersection(source.classes[counts > 0], sort=False)
    if len(classes) and len(target.shared_features(source)):
        ours, theirs = target.classes.get_indexer(classes), source.classes.get_indexer(classes)
        offer.covered[ours] = True
        for kind, scores in source_model(source, target, seed).items():
            # A class that the source lacks gets the score of its average class.
            view = np.repeat(scores.mean(axis=1, keepdims=True), len(offer.covered), axis=1)
            view[:, ours] = scores[:, theirs]
            offer.views[f"{name}: {kind}"] = np.concatenate([view, view[folds.hidden]])
        # The guess: the source's model counts as much as the views of its kind did in the rehearsal, and
        # the target's own views half as much.
        alone = sum(weights.get(view, 0.0) for view in OWN_FEATURES)
        linked = sum(weights.values()) - alone
        lent = {
            PRIOR: 0.5,
            "features": alone,
            "propagated features": linked / 3,
            "self-trained": linked * 2 / 3,
        }
        halved = {view: weight / 2 for view, weight in (weights | {PRIOR: 1.0}).items()}
        guess = halved | {f"{name}: {kind}": weight for kind, weight in lent.items()}
        offer.guesses.append(Guess(guess, offer.skill * MODEL_ODDS * (1 + odds), name))
    return offer


def advised_rounds(guesses: list[Guess], chances: np.ndarray, target: Network) -> np.ndarray | None:
    """The weights of each round of self-training, pooled over the guesses that advise any; or None."""
    need = np.interp(target.known.sum() / len(target.classes), [SCARCE, PLENTY], [1, 0])
    changes = [
        heed * (guess.rounds() - UNCHANGED)
        for guess, heed in zip(guesses, need * chances, strict=True)
        if guess.rounds and heed > LEAST_HEED
    ]
    return UNCHANGED + sum(changes) if changes else None


def profile(network: Network, seed: int) -> np.ndarray:
    """Three things that can be seen without labels, or NaN where they cannot.

    They are the mean log degree, its correlation along edges, and the root of that of the eight main topics. The
    root sets topics that follow the edges faintly well apart from topics that do not follow them at all.
    """

    def measure() -> np.ndarray:
        W, degree = network.adjacency.sign(), np.diff(network.adjacency.indptr)
        if not W.nnz:
            return np.array([-1.0, np.nan, np.nan])

        def along_edges(Z: np.ndarray) -> float:
            Z = Z - np.average(Z, axis=0, weights=degree)
            return float(np.mean((Z * (W @ Z)).sum(axis=0) / (degree @ Z**2 + 1e-9)))

        size, T = np.log(np.maximum(degree, 1)), feature_descriptions(network, seed).get("topics")
        topical = np.nan if T is None or not T.any() else along_edges(T @ principal_axes(T)[1][:, :8])
        root = np.sqrt(np.maximum(topical, 0) + ROOT_OFFSET)
        return np.array([size[degree > 0].mean(), along_edges(size[:, None]), root])

    return remember((network.fingerprint, ("profile", seed)), measure)


def rehearse(source: Network, n_shown: int, names: list[str], seed: int) -> dict[str, float]:
    """The best weights for these views on the source, when it shows only `n_shown` of its labels.

    The class prior's weight is left out: it says how uneven the source's classes are, not the target's.
    """

    def fit() -> dict[str, float]:
        folds = Folds.rehearsal(source, n_shown, np.random.default_rng(seed))
        found = {name: view for name, view in views(source, folds, seed).items() if name in names}
        teachable, zero = folds.teachable(), np.zeros(len(found))
        X = np.stack([view[source.n_nodes :][teachable] for view in found.values()])
        w, _ = fit_weights(X, folds.truth[teachable], zero, np.eye(len(found)), start=zero)
        return {name: float(weight) for name, weight in zip(found, w, strict=True) if name != PRIOR}

    return remember((source.fingerprint, "rehearsal", labels_hash(source), n_shown, tuple(names), seed), fit)
