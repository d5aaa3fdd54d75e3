"""Unigram with the sentencepiece library's arithmetic. Skip this file if you came for the algorithm.

That library keeps one float32 total over the whole text, and sets it back to zero past ±100,000. Rounding
can thus decide a close call, so the cut of a word may depend on all the text before it. Here each word is
cut once from zero, and again from the running total only where its margin is within reach of rounding.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from struct import Struct
from typing import NamedTuple

from ..caching import PieceCache
from .fast_paths import quick_path
from .lexicon import GAP, Match
from .scheme import Record, Scheme
from .unigram import Unigram

REBASE = 100_000
_FLOAT32 = Struct("f")


class Outline(NamedTuple):
    scores: list[float]  # along a piece's best path from zero
    holds_below: float  # the size of running total up to which that path is still the best


@dataclass(frozen=True, eq=False, repr=False)
class Float32Unigram(Unigram):
    unknown_score: float = 0

    independent = False

    @cached_property
    def scores(self) -> Mapping[int, float]:
        return {**self.lexicon.scores, GAP: self.add(self.unknown_score, 0)}

    def add(self, total: float, score: float) -> float:
        rounded: float = _FLOAT32.unpack(_FLOAT32.pack(total + score))[0]
        return rounded

    def total_at(self, totals: list[float], position: int) -> float:
        offset = totals[position]
        if abs(offset) > REBASE:
            ahead = slice(position, position + self.lexicon.longest + 1)
            totals[ahead] = [self.add(total, -offset) for total in totals[ahead]]
        return totals[position]

    @cached_property
    def outlines(self) -> Mapping[str, Outline]:
        return PieceCache(self._outline)

    def _outline(self, piece: str) -> Outline:
        if len(piece) > PieceCache.max_key:
            return Outline([], 0)
        path = quick_path(piece, self.trie, self.scores)
        # Each of at most len(piece) additions is off by up to 2⁻²⁴ of the total, on two paths, in two runs.
        safe = path.margin * 2**22 / len(piece)
        return Outline([self.scores[token.id] for token in path.tokens], min(REBASE - 1, safe) - path.largest)

    @cached_property
    def _total_after(self) -> Callable[[str, float], float]:
        """The explorer asks several times for the same long piece."""
        return lru_cache(maxsize=8)(lambda piece, total: self.viterbi(piece, total, None)[0][-1])

    def in_context(self, piece: str, carry: float) -> tuple[Scheme, float]:
        """What is carried is the running total."""
        outline = self.outlines[piece]
        if abs(carry) >= outline.holds_below:
            return Resumed(self.lexicon, self, carry), self._total_after(piece, carry)
        for score in outline.scores:
            carry = self.add(carry, score)
        return self, carry


@dataclass(frozen=True, eq=False, repr=False)
class Resumed(Scheme):
    """Unigram on one piece, from the total of the text before it."""

    unigram: Unigram
    total: float

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        return self.unigram.cut(piece, record, self.total)
