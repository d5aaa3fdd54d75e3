"""Where tokenizers part on one text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ..errors import TokvizError
from ..formats.loading import Source, load
from ..labels import distinct, plural, quote
from ..result import Result, table
from ..tokens import Token, Tokenization
from .alignment import Item, Segment, align
from .reasons import Reasons, cut_label

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Difference:
    """A smallest span whose ends are cuts in all the tokenizers, and in which they disagree."""

    _segment: Segment
    _reasons: Reasons
    _pairs: list[tuple[int, int]]  # the rows that disagree

    @property
    def start(self) -> int:
        return self._segment.start

    @property
    def end(self) -> int:
        return self._segment.end

    @property
    def tokens(self) -> list[list[Token]]:
        """Each tokenizer's tokens here."""
        return [[item.token for item in row if item.role != "gap"] for row in self._segment.rows]

    @cached_property
    def explanation(self) -> str:
        return " ".join(dict.fromkeys(self._reasons.explain(self._segment, a, b) for a, b in self._pairs))

    def __repr__(self) -> str:
        cuts = " / ".join(quote(cut_label(row)) for row in self._segment.rows)
        return f"<Difference at {self.start}:{self.end}: {cuts}>"


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    tokenizations: Sequence[Tokenization]

    @cached_property
    def _names(self) -> list[str]:
        return distinct([tokens._name for tokens in self.tokenizations])

    @cached_property
    def _segments(self) -> list[Segment]:
        return align(self.tokenizations)

    @cached_property
    def differences(self) -> list[Difference]:
        reasons = Reasons(self.tokenizations, self._names)

        def outline(items: list[Item], with_ids: bool) -> list[object]:
            lost = [item.role if item.role in ("gap", "unknown") else "" for item in items]
            return [[item.high for item in items[:-1]], lost, [item.token.id for item in items if with_ids]]

        differences = []
        for segment in self._segments:
            rows = segment.rows
            # A row with nothing here removed this text by design. But a token for no text at all does count.
            first, *others = (at for at, row in enumerate(rows) if row or segment.start == segment.end)
            pairs = [
                (first, other)
                for other in others
                for with_ids in [reasons.one_vocabulary[first, other]]
                if outline(rows[first], with_ids) != outline(rows[other], with_ids)
            ]
            if pairs:
                differences.append(Difference(segment, reasons, pairs))
        return differences

    def to_frame(self) -> "pd.DataFrame":
        """A row per difference, with each tokenizer's cut of it."""
        text = self.tokenizations[0].text
        rows = (
            (each.start, each.end, text[each.start : each.end], *map(cut_label, each._segment.rows), each.explanation)
            for each in self.differences
        )
        return table(rows, ["start", "end", "text", *self._names, "explanation"])

    def __repr__(self) -> str:
        return f"<Comparison of {len(self.tokenizations)} tokenizers: {plural(len(self.differences), 'difference')}>"


def compare(text: str, *tokenizers: Source) -> Comparison:
    """Align two or more tokenizers on `text`, and explain each place where they part.

    >>> gpt2 = load("gpt2")
    >>> compare("They swam gracefully", gpt2, gpt2.using("greedy-trie")).differences
    [<Difference at 9:20: “·grace|fully” / “·graceful|ly”>]
    """
    if len(tokenizers) < 2:
        raise TokvizError("compare needs a text and at least two tokenizers.")
    return Comparison([load(each).tokenize(text) for each in tokenizers])
