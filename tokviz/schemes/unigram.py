"""Unigram: every token has a score, its log probability, and the cut with the highest total wins.

The tokens that fit anywhere in the piece form a lattice: positions joined by edges. Viterbi's algorithm
finds the best path without listing the paths. Going left to right, it keeps for each position only the
best way to get there, since whatever follows cannot change which that is.

>>> import tokviz
>>> tokviz.load("t5").tokenize("gracefully")
<Tokenization: ·graceful|ly>
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import inf

from ..lexicon import GAP, Lexicon, Match
from ..record import Record
from .lattice_steps import Arrival, Edge, ReadBack
from .scheme import Scheme
from .trie import Trie


@dataclass(frozen=True, eq=False, repr=False)
class Unigram(Scheme):
    name = "unigram"

    @classmethod
    def objection(cls, lexicon: Lexicon) -> str | None:
        return "its tokens have no probabilities" if lexicon.merges is not None or not lexicon.scores else None

    @cached_property
    def trie(self) -> Trie:
        return Trie(self.lexicon.ids)

    @cached_property
    def scores(self) -> Mapping[int, float]:
        """An unknown character is possible, but worse than any token."""
        return {**self.lexicon.scores, GAP: min(self.lexicon.scores.values()) - 10}

    def total_at(self, totals: list[float], start: int) -> float:
        return totals[start]

    def add(self, total: float, score: float) -> float:
        return total + score

    def viterbi(self, piece: str, initial: float = 0) -> tuple[list[float], list[Match], list[list[Edge]]]:
        """For each position: the best total, the last token on the way to it, and every edge that arrived."""
        totals = [initial] + [-inf] * len(piece)
        last: list[Match] = [(GAP, 0, 0)] * len(totals)
        arrivals: list[list[Edge]] = [[] for _ in totals]
        for start in range(len(piece)):
            so_far = self.total_at(totals, start)
            tokens, _ = self.trie.walk(piece, start)
            if not tokens or tokens[0][2] > start + 1:
                tokens.append((GAP, start, start + 1))
            for token in tokens:
                score, end = self.scores[token[0]], token[2]
                total = self.add(so_far, score)
                arrivals[end].append((token, score, total))
                if total > totals[end]:  # on a tie the earlier start, which is the longer token, stays
                    totals[end], last[end] = total, token
        return totals, last, arrivals

    def cut(self, piece: str, record: Record | None = None, initial: float = 0) -> list[Match]:
        _, last, arrivals = self.viterbi(piece, initial)
        matches: list[Match] = []
        for token in best_path(last):
            matches += self.lexicon.cover(piece, *token[1:]) if token[0] == GAP else [token]
        matches = self.lexicon.fuse(matches)
        if record:
            counting = self.name != Unigram.name
            for end in range(1, len(piece) + 1):
                record.steps.append(Arrival(record, (), last[end][1], end, arrivals[end], counting))
            record.steps.append(ReadBack(record, matches, 0, len(piece), arrivals, counting))
        return matches


def best_path(last: list[Match]) -> list[Match]:
    """Follow the last tokens back from the end of the piece."""
    path, end = [], len(last) - 1
    while end:
        path.append(last[end])
        end = last[end][1]
    return path[::-1]
