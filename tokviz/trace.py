"""A tokenization together with every decision that led to it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from .labels import plural, shorten, visible
from .record import Step
from .result import Result, table
from .tokens import Piece, Tokenization

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Trace(Result):
    tokens: Tokenization

    @property
    def ids(self) -> list[int]:
        return self.tokens.ids

    @property
    def pieces(self) -> list[Piece]:
        return self.tokens._pieces

    @cached_property
    def steps(self) -> list[Step]:
        """The steps of all pieces, in order."""
        return [step for piece in self.pieces for step in piece._record.steps]

    def to_frame(self) -> "pd.DataFrame":
        """A row per step. `start` and `end` index the piece's symbols; `rank` is empty but for merges."""
        rows = (
            (index, text, number, step.label, step.start, step.end, getattr(step, "rank", None), step.explanation)
            for index, piece in enumerate(self.pieces)
            for text in [shorten(visible(piece.text[:100]))]
            for number, step in enumerate(piece.steps, 1)
        )
        return table(rows, ["piece", "text", "step", "label", "start", "end", "rank", "explanation"])

    def __repr__(self) -> str:
        counts = (plural(len(self.pieces), "piece"), plural(len(self.steps), "step"), plural(len(self.tokens), "token"))
        return f"<Trace: {', '.join(counts)}>"
