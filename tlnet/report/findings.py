"""What an analyst needs to know of one fitted model: the verdict, and the nodes to check and to label next."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tlnet.auto.suggest import suggest
from tlnet.network import Network
from tlnet.report.comparison import better_method, score_table
from tlnet.report.predictions import column_of, prediction_table
from tlnet.review.explanation import Explanation

TO_MEASURE, TO_IMPROVE = "measure accuracy", "improve predictions"
# A class is hard to find by its label if fewer of its nodes than this are given it.
POOR_RECALL = 0.5
# Where always giving one answer is right this often, accuracy says little about the other classes.
LOPSIDED = 2 / 3


class Findings:
    """The answers that the report gives, each worked out when it is first asked for.

    Parameters
    ----------
    model : any of tlnet's classifiers, fitted
    results : of `cross_validate`, with this model's method first
    n_to_label : how many nodes to suggest for labelling
    explain : the ids of nodes to explain; by default a sure, a middling and an unsure prediction

    Examples
    --------
    >>> import tlnet
    >>> findings = Findings(tlnet.WvRN().fit(tlnet.datasets.generate(200).keep_labels(range(10))), n_to_label=5)
    >>> findings.verdict[0]
    'The accuracy of these predictions cannot be told from the known labels.'
    >>> findings.to_label.purpose.value_counts().to_dict()["measure accuracy"]
    100
    """

    def __init__(
        self, model: Any, results: pd.DataFrame | None = None, *, n_to_label: int = 20, explain: Iterable[Any] = ()
    ) -> None:
        self.model, self.results, self.n_to_label = model, results, n_to_label
        self.network: Network = model.network_
        self.n_known = int(self.network.known.sum())
        self.n_unknown = self.network.n_nodes - self.n_known
        self._explain = find_nodes(self.network, explain)
        self.assessment = model.assess()
        self.has_figure = not np.isnan(self.assessment.accuracy)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """`prediction_table`, and which unknown nodes the labels speak for if that is only some of them."""
        table, covered = prediction_table(self.model), self.assessment.covered
        if not self.has_figure and covered.any():
            table.insert(table.columns.get_loc("evidence") + 1, "covered", covered.to_numpy())
        return table

    @cached_property
    def scores(self) -> pd.DataFrame:
        return score_table(self.results, self.network)

    @cached_property
    def sources(self) -> pd.DataFrame:
        """What the model says of the networks it borrowed from, if any."""
        return getattr(self.model, "sources_", pd.DataFrame())

    @cached_property
    def classes(self) -> pd.DataFrame:
        """The assessment of each class, with the number of nodes `predicted` to have it; the largest first."""
        table = self.assessment.classes.assign(predicted=self.model.class_counts().predicted)
        return table.sort_values(["known", "predicted"], ascending=False, kind="stable")

    @cached_property
    def beats_baseline(self) -> bool:
        """Whether the predicted labels are known to be better than always giving the commonest answer."""
        # The comparison on the folds is paired, and so sharper than the interval, but holds only for a random sample.
        assessment, clear = self.assessment, not self.scores.empty and bool(self.scores["lead is clear"].iloc[0])
        lead = round(assessment.accuracy, 2) > round(assessment.baseline, 2)
        return bool(lead and (assessment.low > assessment.baseline or (clear and assessment.representative)))

    @property
    def reliable(self) -> bool:
        """Whether the labels beat the baseline and are also right more often than not."""
        return self.beats_baseline and self.assessment.accuracy >= 0.5

    @cached_property
    def class_to_sort_by(self) -> Any:
        """Of the classes that are rare or often missed but rank well, the one whose top tenth gains the most."""
        table = self.classes[self.classes.ranks.astype(bool)]
        if self.beats_baseline or not self.has_figure:
            table = table[(table.recall < POOR_RECALL) | ((table.share < 0.5) & (self.classes.share.max() > LOPSIDED))]
        # Of two classes both rank equally well, and it is the smaller that people search for.
        table = table[table.share <= 0.5] if (table.share <= 0.5).any() else table
        return (table.top_precision - table.share).idxmax() if len(table) else None

    @cached_property
    def verdict(self) -> list[str]:
        """How far to trust the predictions, in a few sentences, the main one first."""
        if self.model.positives_only_:
            return [
                f"Every known node has the label “{self.model.prior_.idxmax()}”, so the others are "
                "ranked but not labelled.",
                "Nothing shows what a node without that label looks like, so there is no probability and no accuracy.",
                "Sort predictions.csv by score to see the nodes most like the known ones first.",
            ]
        sentences = [*(self._figure() if self.has_figure else self._no_figure()), self._ranking()]
        return list(filter(None, [*sentences, better_method(self.results, self.network)]))

    @property
    def interval(self) -> str:
        """The estimate's 95% interval in words. It is rounded outwards, so its ends never read the same."""
        return f"between {np.floor(100 * self.assessment.low):.0f}% and {np.ceil(100 * self.assessment.high):.0f}%"

    def _figure(self) -> list[str]:
        a, interval = self.assessment, f"probably {self.interval}"
        if self.network.multilabel:
            baseline = "the commonest labels"
            sentences = [
                f"Expect a score of about {a.accuracy:.0%} ({interval}).",
                "The score, Micro-F1, falls both for a wrong label and for a missed one.",
            ]
        else:
            baseline = "the majority class"
            share = "nearly all" if a.accuracy >= 0.995 else f"about {a.accuracy:.0%}"
            sentences = [f"Expect {share} of the predicted labels to be right ({interval})."]
        sentences.append(f"Always answering {baseline} would get {a.baseline:.0%}.")
        if not self.n_unknown:
            sentences.append("Every node has a label already, so these figures are for nodes yet to come.")
        if self.beats_baseline:
            return [*sentences, "" if self.reliable else "Many labels will be wrong, so accept only the surest."]
        if self.class_to_sort_by is not None:
            return [f"Use the ranking: the labels alone do not clearly beat {baseline}.", *sentences]
        return [f"These predictions do not beat {baseline} by more than chance: do not rely on them.", *sentences]

    def _no_figure(self) -> list[str]:
        a = self.assessment
        remedy = f"To get a figure, label the {len(a.to_label):,} random nodes in to_label.csv and run again."
        if not self.n_known:
            sources = [
                f"The predictions rest on {name}, which {describe_likeness(row.likeness)} (likeness {row.likeness:.2f} "
                f"on a scale from 0 to 1). Features in common: {row['shared features'] or 'none'}."
                for name, row in self.sources[self.sources.trust > 0].iterrows()
            ]
            return ["Without known labels in this network, accuracy cannot be measured.", *sources, remedy]
        headline = "The accuracy of these predictions cannot be told from the known labels."
        return [headline, a.reason, remedy if len(a.to_label) else ""]

    def _ranking(self) -> str:
        if (name := self.class_to_sort_by) is None:
            return ""
        row = self.classes.iloc[self.classes.index.get_loc(name)]
        return (
            f"To find nodes of the class “{name}”, sort predictions.csv by {column_of(name)}. In a test on the known "
            f"nodes, {row.top_precision:.0%} of the top tenth had that class, against {row.share:.0%} of all "
            f"(ROC-AUC {row.roc_auc:.2f})."
        )

    @cached_property
    def least_certain(self) -> pd.DataFrame:
        """The unknown nodes' rows of `predictions`: those with no evidence first, then by rising confidence."""
        return self.predictions.iloc[self.network.nodes.get_indexer(self.model.least_certain().index)]

    @cached_property
    def to_check(self) -> pd.DataFrame:
        """The known nodes that got another answer while their label was hidden, the likeliest mistake first."""
        table = self.model.suspects()
        if self.network.multilabel:
            table = table[table.probability < 0.5]
            table = table.assign(given=np.where(table.given, "remove", "add")).rename(columns={"given": "change"})
        else:
            table = table[table["suggested probability"] > table.probability]
        return table.round(4).rename_axis("id").reset_index()

    @cached_property
    def to_label(self) -> pd.DataFrame:
        """Unknown nodes worth labelling: a random sample if accuracy cannot be told, then those that teach most."""
        sample, picks = self.assessment.to_label, suggest(self.network, self.n_to_label, model=self.model)
        picks = picks[~picks.isin(sample)]
        return pd.DataFrame(
            {"id": [*sample, *picks], "purpose": [TO_MEASURE] * len(sample) + [TO_IMPROVE] * len(picks)}
        )

    @cached_property
    def explanations(self) -> list[Explanation]:
        """Why some nodes got their labels. Of a method that cannot say, only the nodes' known neighbours."""
        nodes = self._explain
        if not nodes:
            rows = self.least_certain.query("evidence")
            ids = (rows.sort_values("score") if self.model.positives_only_ else rows).id.tolist()
            nodes = list(dict.fromkeys(ids[i] for i in (-1, len(ids) // 2, 0))) if ids else []
        return [getattr(self.model, "explain", self._neighbourhood)(node) for node in nodes]

    def _neighbourhood(self, node: Any) -> Explanation:
        network, i, nothing = self.network, self.network.nodes.get_loc(node), pd.DataFrame()
        linked = network.adjacency[[i]].indices
        linked = linked[network.known.to_numpy()[linked]]
        labels = [network.classes[row].tolist() for row in network.indicator[linked]]
        neighbours = pd.DataFrame({"label": labels}, network.nodes[linked].rename("node"))
        answer, row = self.model.predict().iloc[i], self.predictions.iloc[i]
        label, chance = (answer.index[answer].tolist(), np.nan) if network.multilabel else (answer, row.probability)
        return Explanation(network, node, label, chance, nothing, neighbours, nothing)


def find_nodes(network: Network, ids: Iterable[Any]) -> list[Any]:
    """These nodes' own ids. A command line gives every id as text, so "7" also finds the node 7."""
    ids = list(ids)
    by_text = {str(node): node for node in network.nodes} if ids else {}
    if missing := [node for node in ids if str(node) not in by_text]:
        raise ValueError(f"Cannot explain {missing[0]!r}: the network has no such node.")
    return [node if node in network.nodes else by_text[str(node)] for node in ids]


def describe_likeness(likeness: float) -> str:
    """A source's `likeness` in words."""
    return f"looks {'much' if likeness >= 2 / 3 else 'somewhat' if likeness >= 1 / 3 else 'little'} like this network"
