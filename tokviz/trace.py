"""A tokenization together with every decision that led to it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from .labels import plural, shorten, visible
from .record import Record, Step
from .result import Result, table
from .tokens import Piece, Tokenization

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Trace(Result):
    ids: list[int]
    _records: list[Record]  # one for each piece; a repeated piece shares its record
    _tokenize: Callable[[], Tokenization]

    @cached_property
    def tokens(self) -> Tokenization:
        """Worked out on first use: offsets cost more than all the steps."""
        return self._tokenize()

    @property
    def pieces(self) -> list[Piece]:
        return self.tokens._pieces

    @cached_property
    def steps(self) -> list[Step]:
        """The steps of all pieces, in order."""
        return [step for record in self._records for step in record.steps]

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
        counts = (plural(len(self._records), "piece"), plural(len(self.steps), "step"), plural(len(self.ids), "token"))
        return f"<Trace: {', '.join(counts)}>"
