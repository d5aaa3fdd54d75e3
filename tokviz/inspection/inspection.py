"""What `inspect` returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ..core.display import Result, table
from ..core.labels import Sentence, plural
from ..core.pickling import WithoutCaches
from .cuts import keeps_word_edges
from .finding import Finding, marked
from .in_ids import findings_in_ids
from .loss import findings_in_labels, offset_of
from .row import MASKED, IdRow

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Inspection(Result, WithoutCaches):
    row: IdRow

    @property
    def ids(self) -> list[int]:
        return self.row.given

    @property
    def labels(self) -> list[int] | None:
        return self.row.labels

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """At most one of each name, with all its places."""
        return (*findings_in_ids(self.row), *findings_in_labels(self.row))

    @property
    def has_unjudged_labels(self) -> bool:
        if self.labels is None or {"all-masked", "wrong-mask"} & set(self.findings):
            return False
        return bool(self.labels) and offset_of(self.ids, self.labels) is None

    def __bool__(self) -> bool:
        return not (self.findings or self.has_unjudged_labels)

    @property
    def _verdict(self) -> str:
        return "labels not judged" if self.has_unjudged_labels else "no findings"

    @property
    def explanation(self) -> str:
        """The counts, then each finding with its place and its fix. With none, it says what was checked."""
        counts = plural(len(self.ids), "id")
        if self.labels is not None:
            counts += f", {len(self.labels) - self.labels.count(MASKED):,} of them in the loss"
        found = plural(len(self.findings), "finding") if self.findings else self._verdict
        lines = [f"{counts}: {found}.", *(marked(finding.advice) for finding in self.findings)]
        if self.has_unjudged_labels:
            lines.append("The labels are no copy of the ids, so whether they suit their task is not known.")
        if not self.findings:
            lines.append(self._checked())
        return Sentence("\n".join(lines))

    def _checked(self) -> str:
        checked = ["a double BOS", "special tokens spelled as text"]
        if keeps_word_edges(self.row.encoder):
            checked.append("cuts that the tokenizer would not make")
        if self.labels and not self.has_unjudged_labels:
            checked += ["shifted labels", "padding in the loss", "a masked answer"]
            if self.row.markers.ends:
                checked.append("an end token that is masked or missing")
        unchecked = " No labels were given, so the loss was not checked." if self.labels is None else ""
        return f"Checked for: {'; '.join(checked)}.{unchecked}"

    @cached_property
    def findings_at(self) -> dict[int, list[Finding]]:
        by_position: dict[int, list[Finding]] = {}
        for finding in self.findings:
            for place in finding.places:
                for at in range(*place):
                    by_position.setdefault(at, []).append(finding)
        return by_position

    def to_frame(self) -> "pd.DataFrame":
        """A row per position: its id and token, its label, whether that counts in the loss, and what was found."""
        label_of = self.row.encoder.lexicon.label_of
        rows = []
        for at, (given, id) in enumerate(zip(self.ids, self.row.ids)):
            label = None if self.labels is None else self.labels[at]
            in_loss = None if label is None else label != MASKED
            rows.append((given, label_of[id], label, in_loss, ", ".join(self.findings_at.get(at, []))))
        return table(rows, ["id", "token", "label", "in_loss", "findings"])

    def __repr__(self) -> str:
        return f"<Inspection: {plural(len(self.ids), 'id')}, {', '.join(self.findings) or self._verdict}>"
