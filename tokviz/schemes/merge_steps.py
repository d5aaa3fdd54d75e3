"""Rank-merge's decisions, in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..labels import number, quote
from ..lexicon import Lexicon, Match
from ..record import Candidate, Record, Step, replay


def worth(lexicon: Lexicon, rank: float) -> str:
    """SentencePiece speaks of the highest score where the others speak of the lowest rank."""
    return f"score {number(round(-rank) if rank % 1 == 0 else -rank)}" if lexicon.scores else f"rank {number(rank)}"


def pairs_on(record: Record, board: Sequence[Match], winner: Match | None = None) -> list[Candidate]:
    """Every neighbouring pair on the board with its rank."""
    assert record.lexicon.merges is not None
    candidates = []
    for left, right in pairwise(board):
        merge = record.lexicon.merges.get((left[0], right[0]))
        label = f"{record.name(left)} + {record.name(right)}"
        candidates.append(Candidate(label, left[1], right[2], merge[0] if merge else None, left == winner))
    return candidates


@dataclass(slots=True, eq=False, repr=False)
class MergeStep(Step):
    rank: float
    _left: Match
    _right: Match
    _rival: tuple[float, Match, Match] | None  # the pair that came second

    def _pair(self, left: Match, right: Match) -> str:
        return f"{quote(self._record.name(left))} and {quote(self._record.name(right))}"

    @property
    def candidates(self) -> list[Candidate]:
        record = self._record
        return pairs_on(record, replay(record.initial, record.steps[: record.steps.index(self)]), self._left)

    @property
    def explanation(self) -> str:
        lexicon = self._record.lexicon
        join = f"Join {self._pair(self._left, self._right)} into {quote(self.label)}: {worth(lexicon, self.rank)}"
        if self._rival is None:
            return f"{join}. No other pair here can merge."
        rank, left, right = self._rival
        if rank == self.rank:
            return f"{join} is a tie, and the leftmost pair goes first."
        best = "highest" if lexicon.scores else "lowest"
        return f"{join} is the {best} here. Next best: {self._pair(left, right)}, {worth(lexicon, rank)}."


@dataclass(slots=True, eq=False, repr=False)
class Lookup(Step):
    _merged: Sequence[Match]

    @property
    def explanation(self) -> str:
        merged = quote("|".join(map(self._record.name, self._merged)))
        return f"The whole piece is the token {quote(self.label)}, so it is taken. Merging would give {merged}."
