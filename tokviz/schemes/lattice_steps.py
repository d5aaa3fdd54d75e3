"""Viterbi's decisions, in words: for unigram, and for fewest tokens, which counts instead of scoring."""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import Any

from ..labels import number, plural, quote
from ..lexicon import GAP, Match
from ..record import Candidate, Step

Edge = tuple[Match, float, float]  # a token, its score, and the best total of a path that ends with it
Arrivals = dict[int, list[Edge]]  # the edges that end at each position
UNCOVERED = 10**9  # what fewest-tokens adds to the cost of a character with no token


def shown(total: float, counting: bool) -> float:
    return int(-total) % UNCOVERED if counting else total


def stated(value: float | None, counting: bool) -> str:
    assert value is not None
    return plural(int(value), "token") if counting else f"total {number(value)}"


@dataclass(slots=True, eq=False, repr=False)
class Arrival(Step):
    """The choice of the best way to reach position `end`."""

    _edges: Sequence[Edge]
    _counting: bool

    @property
    def candidates(self) -> list[Candidate]:
        """Best first."""
        return [
            Candidate(self._record.name(token), *token[1:], shown(total, self._counting), token[1] == self.start)
            for token, _, total in sorted(self._edges, key=lambda edge: (edge[0][1] != self.start, -edge[2]))
        ]

    @property
    def explanation(self) -> str:
        best, *others = self.candidates
        unknown = any(token[0] == GAP and token[1] == self.start for token, _, _ in self._edges)
        way = f"way to cover {self._record.quoted(0, self.end)} ends with {'the unknown ' * unknown}"
        way += f"{quote(best.label)}: {stated(best.value, self._counting)}."
        if not others:
            return f"The only {way}"
        if others[0].value == best.value:
            return f"The best {way} Ending with {quote(others[0].label)} ties, and the longer token stays."
        return f"The best {way} Ending with {quote(others[0].label)} gives {stated(others[0].value, self._counting)}."


@dataclass(slots=True, eq=False, repr=False)
class ReadBack(Step):
    """Following the best edges back from the end."""

    _arrivals: Arrivals
    _counting: bool

    def _paths(self, start: int, end: int) -> list[tuple[float, list[Match]]]:
        """The path taken between two of its cuts, then the two best others that the lattice held."""
        # A trail is (last token, the trail before it), so paths share their beginnings.
        best: dict[int, list[tuple[float, Any]]] = {start: [(0, None)]}
        for at in range(start + 1, end + 1):
            edges = sorted(self._arrivals[at], key=lambda edge: -edge[2])
            ways = [
                (total + score, (token, trail)) for token, score, _ in edges for total, trail in best.get(token[1], ())
            ]
            # The way that Viterbi chose stays first, even where rounding decided for it.
            best[at] = ways[:1] + nlargest(2, ways[1:], key=lambda way: way[0])
        paths = []
        for total, trail in best[end]:
            path = []
            while trail:
                token, trail = trail
                path.append(token)
            paths.append((shown(total, self._counting), path[::-1]))
        return paths

    @property
    def candidates(self) -> list[Candidate]:
        """Whole paths: the best, then the runners-up."""
        record = self._record

        def name(token: Match) -> str:
            stand_ins = record.lexicon.cover(record.piece, *token[1:]) if token[0] == GAP else [token]
            return "|".join(map(record.name, stand_ins))

        return [
            Candidate("|".join(map(name, path)), self.start, self.end, total, not place)
            for place, (total, path) in enumerate(self._paths(self.start, self.end))
        ]

    @property
    def explanation(self) -> str:
        best, *others = self.candidates
        result = f"Read the best choices back from the end: {quote(self.label)}, {stated(best.value, self._counting)}."
        if not others:
            return f"{result} There is no other path."
        return f"{result} The runner-up is {quote(others[0].label)}, {stated(others[0].value, self._counting)}."
