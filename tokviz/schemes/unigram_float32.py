"""Unigram with the sentencepiece library's arithmetic. Skip this file if you came for the algorithm.

That library keeps one float32 total over the whole text, and sets it back to zero past ±100,000. Rounding
can thus decide a close call, so the cut of a word may depend on all the text before it. Here each word is
cut once from zero, and again from the running total only where its margin is within reach of rounding.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from heapq import nlargest
from struct import Struct

from ..lexicon import GAP, Match
from ..record import Record
from .lattice_steps import Arrivals
from .scheme import Scheme
from .unigram import Unigram, best_path

REBASE = 100_000
_FLOAT32 = Struct("f")


@dataclass(frozen=True, eq=False, repr=False)
class Float32Unigram(Unigram):
    independent = False
    unknown_score: float = 0

    @cached_property
    def scores(self) -> Mapping[int, float]:
        return {**self.lexicon.scores, GAP: self.add(self.unknown_score, 0)}

    def add(self, total: float, score: float) -> float:
        rounded: float = _FLOAT32.unpack(_FLOAT32.pack(total + score))[0]
        return rounded

    def total_at(self, totals: list[float], start: int) -> float:
        if abs(offset := totals[start]) > REBASE:
            ahead = slice(start, start + self.lexicon.longest + 1)
            totals[ahead] = [self.add(total, -offset) for total in totals[ahead]]
        return totals[start]

    @cached_property
    def _outline(self) -> Callable[[str], tuple[list[float], float]]:
        return lru_cache(maxsize=100_000)(self._measure)

    def _measure(self, piece: str) -> tuple[list[float], float]:
        """The scores along the best path from zero, and the size of running total up to which it holds."""
        arrivals: Arrivals = defaultdict(list)
        totals, last = self.viterbi(piece, 0, arrivals)
        path = best_path(last)
        rivals = (nlargest(2, (edge[2] for edge in arrivals[end])) for _, _, end in path)
        margin = min((two[0] - two[1] for two in rivals if len(two) == 2), default=REBASE)
        # Each of at most len(piece) additions is off by up to 2⁻²⁴ of the total, on two paths, in two runs.
        limit = min(REBASE - 1, margin * 2**22 / len(piece)) - max(map(abs, totals))
        return [self.scores[id] for id, _, _ in path], limit

    def in_context(self, pieces: Iterable[str]) -> Iterator[Scheme]:
        total = 0.0
        for piece in pieces:
            scores, limit = self._outline(piece) if len(piece) < 100 else ([], 0)
            if abs(total) < limit:
                yield self
                for score in scores:
                    total = self.add(total, score)
            else:
                yield _Resumed(self.lexicon, self, total)
                total = self.viterbi(piece, total, None)[0][-1]


@dataclass(frozen=True, eq=False, repr=False)
class _Resumed(Scheme):
    name = Unigram.name
    unigram: Unigram
    total: float

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        return self.unigram.cut(piece, record, self.total)
