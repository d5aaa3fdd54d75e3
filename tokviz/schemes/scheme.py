"""What every scheme has in common."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat

from ..lexicon import GAP, Lexicon, Match, Rebuilt
from ..record import Record


@dataclass(frozen=True, eq=False, repr=False)
class Scheme(Rebuilt):
    lexicon: Lexicon

    name = ""
    independent = True  # a piece is cut the same way wherever it stands

    @classmethod
    def objection(cls, lexicon: Lexicon) -> str | None:
        """Why this scheme has no meaning on that vocabulary, if it has none."""
        return f"its tokens mark word ends with {lexicon.suffix}" if lexicon.suffix else None

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        """The tokens of `piece`. Given a record, also write each decision into it."""
        raise NotImplementedError

    def ids(self, piece: str) -> list[int]:
        return [id for id, _, _ in self.cut(piece) if id != GAP]

    def trace(self, piece: str) -> Record:
        record = Record(piece, self.lexicon)
        record.matches = self.cut(piece, record)
        return record

    def in_context(self, pieces: Iterable[str]) -> Iterator["Scheme"]:
        """The scheme to use on each piece of one text."""
        return repeat(self)
