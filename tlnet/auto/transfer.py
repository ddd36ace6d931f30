"""The second stage of `AutoClassifier`: the sources' models, pooled with the target's own as far as they are trusted.

With the target's own chances p and a source's q, the pooled chances are proportional to p^(1 − t) q^t. The trust t
is the one that best predicts the target's held-out labels, given a head start for the source; see `trust`.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from tlnet.auto.source_model import SourceModel, common_topics, source_model
from tlnet.auto.verdict import Verdict
from tlnet.memo import once
from tlnet.network import Network
from tlnet.structure.scaling import scaled_features

# The source's head start in log likelihood, per root of the labels a class; and the most labels that it is worth.
CREDIT, WORTH = 2.0, 400
# The source's class balance counts as this many target labels a class.
SHARE_LABELS = 10
# The differences in `profile` that each divide the likeness of two networks by e.
PROFILE_SCALES = np.array([1.0, 0.5, 0.2])

NO_CLASSES = (
    "lends nothing: it shares fewer than two labelled classes with the target. "
    "Classes are shared by name, or by `declare(label_space=...)` on both networks."
)
NO_SKILL = "lends nothing: {} the nodes' roles predict its own labels."
COLUMNS = ["likeness", "shared features", "shared classes", "skill", "trust", "note"]


@dataclass(frozen=True)
class Advice:
    """The pooled verdict, a row for each source, and a row for each of their views that counts.

    `kept` is the weight that the target's own model keeps, from 0 to 1.
    """

    verdict: Verdict
    sources: pd.DataFrame
    views: pd.DataFrame
    kept: float


def task(target: Network, sources: dict[str, Network]) -> tuple[Network, np.ndarray]:
    """The target with any classes that it takes from the sources, and the prior chance of each class."""
    # A list of classes that was read off a few labels, or off none, lacks those that they happened to miss.
    read_off = target.indicator.any(axis=0).all()
    if not len(target.classes) and (labelled := [net for net in sources.values() if net.indicator.any()]):
        nearest = max(labelled, key=lambda source: len(target.shared_features(source)))
        target = _with_classes(target, nearest.classes, like=nearest)
    for source in sources.values():
        shares = source.indicator.sum(axis=0) / max(source.indicator.sum(), 1)
        listed = shares[source.classes.isin(target.shared_classes(source))].sum()
        if read_off and listed and listed ** target.known.sum() > 0.01:
            wider = _with_classes(target, target.classes.union(source.classes[shares > 0], sort=False), like=target)
            added = wider.shared_classes(source).difference(target.classes, sort=False)
            target = _with_classes(target, target.classes.append(added), like=target) if len(added) else target
    if target.indicator.any():
        return target, target.indicator[target.known.to_numpy()].mean(axis=0)
    if not sources:
        raise ValueError("The network has no known labels. Label at least one node, or give a labelled source.")
    priors = [
        pd.Series(source.indicator[source.known.to_numpy()].mean(axis=0), source.classes).reindex(classes)
        for source, classes in zip(sources.values(), _lent_classes(target, sources), strict=True)
        if len(classes)
    ]
    if not priors:
        raise _refusal(dict.fromkeys(sources, NO_CLASSES))
    prior = np.mean([shares.reindex(target.classes, fill_value=0) for shares in priors], axis=0)
    return target, prior if target.multilabel else prior / prior.sum()


def advise(target: Network, sources: dict[str, Network], own: Verdict | None, seed: int = 0) -> Advice:
    """Pool the target's `own` verdict, None if it has no labels, with each source's. `target` is from `task`."""
    models, table = {}, pd.DataFrame(index=pd.Index(list(sources), name="source"), columns=COLUMNS)
    for (name, source), classes in zip(sources.items(), _lent_classes(target, sources), strict=True):
        n_features, skill, note = len(target.shared_features(source)), 0.0, NO_CLASSES
        if len(classes):
            note = NO_SKILL.format("neither the shared features nor" if n_features else "it shares no features, nor do")
            if model := source_model(source, target.with_labels(None), source.classes.get_indexer(classes), seed):
                models[name], skill = (model, target.classes.get_indexer(classes)), model.skill
                note = f"lends its model of these views: {', '.join(model.names)}."
        table.loc[name] = likeness(source, target, seed), n_features, len(classes), skill, 0.0, note
    if own is None:
        if not models:
            raise _refusal(table.note.to_dict())
        lent = np.isin(range(len(target.classes)), np.concatenate([columns for _, columns in models.values()]))
        own = Verdict(np.tile(lent / lent.sum(), (target.n_nodes, 1)), np.zeros(0, int), np.zeros((0, len(lent))))

    verdict, trusts = _pooled(target, own, models) if models else (own, pd.Series(dtype=float))
    weights = trusts**2 / (trusts.sum() or 1)
    table = table.assign(trust=trusts.reindex(table.index, fill_value=0.0)).infer_objects()
    return Advice(verdict, table, _view_table(target, models, weights), float(1 - weights.sum()))


def trust(own: np.ndarray, lent: np.ndarray, Y: np.ndarray) -> float:
    """The t that maximises the log likelihood of Y under own^(1 − t) lent^t, normalised, plus CREDIT √(n / K) t.

    `own` and `lent` are log chances of n nodes and K classes, like the labels Y. The objective is concave. The credit
    covers the luck of n labels, which flatters the model that was chosen with them. t is at most WORTH / (WORTH + n).

    Examples
    --------
    >>> unsure, sure, Y = np.log([[0.5, 0.5]] * 100), np.log([[0.9, 0.1]] * 100), np.array([[1, 0]] * 100)
    >>> trust(unsure, sure, Y), trust(unsure, sure, 1 - Y), trust(unsure[:0], sure[:0], Y[:0])
    (0.8, 0.0, 1.0)
    """
    n, K = Y.shape

    def loss(t: float) -> float:
        return -np.vdot(log_softmax((1 - t) * own + t * lent, axis=1), Y) - CREDIT * np.sqrt(max(n, 1) / K) * t

    return round(float(minimize_scalar(loss, bounds=(0, WORTH / (WORTH + n))).x), 3)


def likeness(source: Network, target: Network, seed: int) -> float:
    """From 0 to 1, how alike two networks look without labels. It informs the user, and plays no part in `trust`."""
    return float(np.exp(-np.nansum(((profile(source, seed) - profile(target, seed)) / PROFILE_SCALES) ** 2)))


@once
def profile(network: Network, random_state: int) -> np.ndarray:
    """The mean log degree, its correlation along edges, and that of the eight main topics; NaN if there is none."""
    W, degree, X = network.adjacency.sign(), np.diff(network.adjacency.indptr), scaled_features(network, idf=True)
    if not W.nnz:
        return np.array([-1.0, np.nan, np.nan])

    def along_edges(Z: np.ndarray) -> float:
        Z = Z - np.average(Z, axis=0, weights=degree)
        return float(np.vdot(Z, W @ Z) / ((degree @ Z**2).sum() + 1e-9))

    size = np.log(np.maximum(degree, 1))
    topics = None if X is None else common_topics([X], None, np.random.default_rng(random_state))[0][:, -8:]
    return np.array([size[degree > 0].mean(), along_edges(size), np.nan if topics is None else along_edges(topics)])


def _pooled(
    target: Network, own: Verdict, models: dict[str, tuple[SourceModel, np.ndarray]]
) -> tuple[Verdict, pd.Series]:
    """Each source is pooled with `own` by its trust, and the pools are averaged in proportion to the trusts."""
    n, n_known = target.n_nodes, target.indicator.any(axis=1).sum()
    Y, chances = _shares(target.indicator[own.rows]), np.vstack([own.chances, own.held_out])
    # n labels cannot rule a class out, so one part in n + 1 of each node's chance is spread evenly.
    floor = 1 / (n_known + 1) if n_known else 1e-12
    p = (1 - floor) * _shares(chances) + floor / len(target.classes)
    trusts, change = {}, np.zeros_like(p)
    for name, (model, columns) in models.items():
        q = p.copy()
        # The source divides the chance of the classes that it knows, and is silent on the others.
        q[:, columns] = p[:, columns].sum(axis=1, keepdims=True) * _rebalanced(
            model.chances, target.indicator[:, columns], own.rows
        )
        trusts[name] = trust(np.log(p[n:]), np.log(q[n:]), Y)
        change += trusts[name] ** 2 * np.log(q / p)
    if not (total := sum(trusts.values())):
        return own, pd.Series(trusts)
    # In a multi-label network, whatever the own chances leave for "no label" stays so.
    pooled = softmax(np.log(p) + change / total, axis=1) * chances.sum(axis=1, keepdims=True)
    return Verdict(pooled[:n], own.rows, pooled[n:]), pd.Series(trusts)


def _rebalanced(chances: np.ndarray, labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A source's chances of all nodes and then of the held-out `rows`, moved towards the target's class balance.

    Each class is scaled by how many known nodes have it over how many the source expects to. A held-out node is left
    out of the counts by which it is judged.
    """
    counts = np.stack([_shares(labels), chances * labels.any(axis=1, keepdims=True)])
    totals = SHARE_LABELS + counts.sum(axis=1, keepdims=True)
    found, expected = np.concatenate([np.broadcast_to(totals, counts.shape), totals - counts[:, rows]], axis=1)
    return _shares(found / expected * (np.vstack([chances, chances[rows]]) + 1e-4))


def _view_table(target: Network, models: dict[str, tuple[SourceModel, np.ndarray]], weights: pd.Series) -> pd.DataFrame:
    """Each lent view's weight, its part of the scores, and how often its best class is right on the known nodes."""
    rows, known = {}, np.flatnonzero(target.indicator.any(axis=1))
    for name, (model, columns) in models.items():
        spreads = model.weights * model.views.std(axis=2).mean(axis=1)
        hits = target.indicator[known, columns[model.views[:, known].argmax(axis=2)]]
        for view, weight, share, hit in zip(model.names, model.weights, _shares(spreads), hits, strict=True):
            rows[f"{name}: {view}"] = weights[name] * weight, weights[name] * share, hit.mean() if len(hit) else np.nan
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="view"), ["weight", "share", "alone"], float)


def _lent_classes(target: Network, sources: dict[str, Network]) -> list[pd.Index]:
    """For each source, the target's classes of which it has examples; none if they are fewer than two."""
    found = []
    for source in sources.values():
        # `task` hands a source's own list to a target that has no classes, and that list is shared even if numbered.
        taken = not target.known.any() and target.spaces[1] == _label_space(source)
        classes = target.classes if taken else target.shared_classes(source)
        classes = classes[classes.isin(source.classes[source.indicator.any(axis=0)])]
        found.append(classes if len(classes) > 1 else classes[:0])
    return found


def _with_classes(target: Network, classes: pd.Index, like: Network) -> Network:
    """The target's labels among these classes, of the kind and in the label space of the network `like`."""
    if like.multilabel:
        labels = pd.DataFrame(target.indicator, target.nodes, target.classes).reindex(columns=classes, fill_value=False)
    else:
        labels = target.labels
    widened = target.with_labels(labels, known=target.known, classes=classes, minus_one="class")
    return widened.declare(label_space=target.spaces[1] if like is target else _label_space(like))


def _label_space(source: Network) -> str:
    """The source's declared label space, or else one that no other network has."""
    return source.spaces[1] or f"the classes of {source.fingerprint[:12]}"


def _shares(M: np.ndarray) -> np.ndarray:
    """Rows that sum to one, or to zero if they did."""
    return M / np.maximum(M.sum(axis=-1, keepdims=True), 1e-300)


def _refusal(notes: dict[str, str]) -> ValueError:
    reasons = " ".join(f"{name!r} {note}" for name, note in notes.items())
    return ValueError(f"The target has no known labels, and no source has anything to offer. {reasons}")
