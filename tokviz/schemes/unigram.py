"""Unigram: every token has a score, its log probability, and the cut with the highest total wins.

The tokens that fit anywhere in the piece form a lattice: positions joined by edges. Viterbi's algorithm
finds the best path without listing the paths. Going left to right, it keeps for each position only the
best way to get there, since whatever follows cannot change which that is.

>>> import tokviz
>>> tokviz.load("t5").tokenize("gracefully")
<Tokenization: ·graceful|ly>
"""

import operator
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any, ClassVar

from ..lexicon import GAP, Lexicon, Match
from ..record import Record
from .lattice_steps import Arrival, Arrivals, ReadBack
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

    # Plain arithmetic. unigram_float32.py puts sentencepiece's in its place.
    total_at: ClassVar[Any] = staticmethod(operator.getitem)
    add: ClassVar[Any] = staticmethod(operator.add)

    def viterbi(self, piece: str, initial: float, arrivals: Arrivals | None) -> tuple[list[float], list[Match]]:
        """For each position: the best total, and the last token on the way to it. `arrivals` collects all edges."""
        totals = [initial] + [-inf] * len(piece)
        last: list[Match] = [(GAP, 0, 0)] * len(totals)
        walk, scores, add = self.trie.walk, self.scores, self.add
        for start in range(len(piece)):
            so_far = self.total_at(totals, start)
            tokens, _ = walk(piece, start)
            if not tokens or tokens[0][2] > start + 1:
                tokens.append((GAP, start, start + 1))
            for token in tokens:
                id, _, end = token
                total = add(so_far, scores[id])
                if total > totals[end]:  # on a tie the earlier start, which is the longer token, stays
                    totals[end], last[end] = total, token
                if arrivals is not None:
                    arrivals[end].append((token, scores[id], total))
        return totals, last

    def cut(self, piece: str, record: Record | None = None, initial: float = 0) -> list[Match]:
        arrivals: Arrivals = defaultdict(list)
        _, last = self.viterbi(piece, initial, arrivals if record else None)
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
