"""Greedy trie: take the longest token that starts here, then go on from its end. Merges play no part.

These merges make the tokens `bc` and `ab`. Rank-merge cuts "abc" as a|bc, but the longest token at the start is `ab`:

>>> import tokviz
>>> tokviz.from_merges(["b c", "a b"]).using("greedy-trie").tokenize("abc")
<Tokenization: ab|c>

The walk down the trie may run past the last token on its path, along the start of some longer one.
It then backs up to that last token.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..caching import once_per_object
from ..labels import plural, quote
from .lexicon import Lexicon, Match
from .scheme import Candidate, Record, Scheme, Step


@dataclass(frozen=True, eq=False, repr=False)
class GreedyTrie(Scheme):
    name = "greedy-trie"
    separable = True
    family = "longest"

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        trie = trie_of(self.lexicon)
        matches: list[Match] = []
        start = 0
        while start < len(piece):
            passed, stop = trie.walk(piece, start)
            # The last token passed is the longest. If there is none, `cover` says what stands in for this symbol.
            taken = [passed[-1]] if passed else self.lexicon.cover(piece, start, start + 1)
            self.lexicon.extend(matches, taken)  # appends, and may fuse two unknown tokens into one
            end = taken[-1].end
            if record:
                record.steps.append(Walk(record, matches[-len(taken) :], start, end, stop, passed))
            start = end
        return matches


Node = dict[str, Any]  # a child node for each next symbol and, under TOKEN, the id of a token that ends here
TOKEN = ""  # no symbol is empty, so this key is free


class Trie:
    """Tokens that start alike share a path, so one walk finds every token that starts at a position.

    With the tokens `a` and `abc`, a walk along "abcd" passes both, and stops at 3, as no token goes on with `d`:

    >>> Trie({"a": 0, "abc": 1}).walk("abcd", 0)
    ([Match(id=0, start=0, end=1), Match(id=1, start=0, end=3)], 3)
    """

    def __init__(self, ids: Mapping[str, int], prefix: str = "") -> None:
        self.root: Node = {}
        for spelling, id in ids.items():
            node = self.root
            for symbol in spelling:
                if symbol not in node:
                    node[symbol] = {}
                node = node[symbol]
            node[TOKEN] = id
        # WordPiece spells "playing" as play, ##ing, so inside a word its walks begin below ##. Others have no prefix.
        self.inner_root = self.root
        for symbol in prefix:
            self.inner_root = self.inner_root.get(symbol, {})

    def walk(self, piece: str, start: int) -> tuple[list[Match], int]:
        """The tokens passed going down from `start`, shortest first, and the position where the path ended."""
        node = self.inner_root if start > 0 else self.root
        passed: list[Match] = []
        for at in range(start, len(piece)):
            if piece[at] not in node:
                return passed, at
            node = node[piece[at]]
            if TOKEN in node:
                passed.append(Match(node[TOKEN], start, at + 1))
        return passed, len(piece)


@once_per_object
def trie_of(lexicon: Lexicon) -> Trie:
    """The trie of a vocabulary's ordinary tokens, built on first use and shared between schemes."""
    return Trie(lexicon.ordinary, lexicon.prefix)


@dataclass(slots=True, eq=False, repr=False)
class Walk(Step):
    """One walk down the trie, and the token that was taken."""

    stop: int  # how far the trie had a path
    passed: Sequence[Match]

    @property
    def candidates(self) -> list[Candidate]:
        return [
            Candidate(self.record.name(token), token.start, token.end, token.id, won=token.end == self.end)
            for token in self.passed
        ]

    def value_of(self, candidate: Candidate) -> str:
        return f"id {candidate.value}"

    @property
    def explanation(self) -> str:
        record = self.record
        if self.stop == len(record.piece):
            ending = "The walk reaches the end of the piece."
        else:
            ending = f"The walk stops: no token starts with {record.quoted(self.start, self.stop + 1)}."
        if not self.passed:
            lost = record.quoted(self.start, self.end)
            return f"{ending} It passed no token for {lost}, so {record.fate(self.made)}."
        verb = "Back up to" if self.stop > self.end else "Take"
        among = f"longest of the {plural(len(self.passed), 'token')}" if len(self.passed) > 1 else "only token"
        return f"{ending} {verb} {quote(self.label)}, the {among} passed."
