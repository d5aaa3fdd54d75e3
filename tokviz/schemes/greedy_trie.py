"""Greedy trie: take the longest token that starts here, then go on from its end. Merges play no part.

>>> import tokviz
>>> tokviz.from_merges(["b c", "a b"]).using("greedy-trie").tokenize("abc")
<Tokenization: ab|c>

The walk may run past the last token on its path, along the start of some longer one, and has to fall back.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ..labels import plural, quote
from ..lexicon import Match
from ..record import Candidate, Record, Step
from .scheme import Scheme
from .trie import trie_of


@dataclass(frozen=True, eq=False, repr=False)
class GreedyTrie(Scheme):
    name = "greedy-trie"

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        trie = trie_of(self.lexicon)
        matches: list[Match] = []
        start = 0
        while start < len(piece):
            passed, stop = trie.walk(piece, start)
            taken = passed[-1:] or self.lexicon.cover(piece, start, start + 1)
            end = taken[-1][2]
            matches[-1:] = self.lexicon.fuse(matches[-1:] + taken)
            if record:
                record.steps.append(Walk(record, matches[-len(taken) :], start, end, stop, passed))
            start = end
        return matches


@dataclass(slots=True, eq=False, repr=False)
class Walk(Step):
    stop: int  # how far the trie had a path
    _passed: Sequence[Match]

    @property
    def candidates(self) -> list[Candidate]:
        name = self._record.name
        return [Candidate(name(token), *token[1:], token[0], token[2] == self.end) for token in self._passed]

    @property
    def explanation(self) -> str:
        record = self._record
        if self.stop == len(record.piece):
            ending = "The walk reaches the end of the piece."
        else:
            ending = f"The walk stops: no token starts with {record.quoted(self.start, self.stop + 1)}."
        if not self._passed:
            lost = record.quoted(self.start, self.end)
            return f"{ending} It passed no token for {lost}, so {record.fate(self._made)}."
        among = f"longest of the {plural(len(self._passed), 'token')}" if self._passed[1:] else "only token"
        return f"{ending} {'Back up to' if self.stop > self.end else 'Take'} {quote(self.label)}, the {among} passed."
