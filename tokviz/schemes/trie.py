"""A trie: tokens that start alike share a path, so one walk finds every token that starts at a position.

>>> Trie({"a": 0, "abc": 1}).walk("abcd", 0)
([(0, 0, 1), (1, 0, 3)], 3)
"""

from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary

from ..lexicon import Lexicon, Match

Node = dict[str, Any]  # a child node for each next symbol and, under TOKEN, the id of a token that ends here
TOKEN = ""


class Trie:
    def __init__(self, ids: Mapping[str, int], prefix: str = "") -> None:
        self.root: Node = {}
        for spelling, id in ids.items():
            node = self.root
            for symbol in spelling:
                node = node.get(symbol) or node.setdefault(symbol, {})
            node[TOKEN] = id
        self.inner_root = self.root  # where a walk inside a word begins: below ## in WordPiece's vocabularies
        for symbol in prefix:
            self.inner_root = self.inner_root.get(symbol, {})

    def walk(self, piece: str, start: int) -> tuple[list[Match], int]:
        """The tokens passed going down from `start`, shortest first, and the position where the path ended."""
        node = self.inner_root if start else self.root
        passed: list[Match] = []
        for at in range(start, len(piece)):
            if (child := node.get(piece[at])) is None:
                return passed, at
            node = child
            if TOKEN in node:
                passed.append((node[TOKEN], start, at + 1))
        return passed, len(piece)


_TRIES: WeakKeyDictionary[Lexicon, Trie] = WeakKeyDictionary()


def trie_of(lexicon: Lexicon) -> Trie:
    """The trie of a vocabulary's ordinary tokens, built on first use and shared between schemes."""
    if lexicon not in _TRIES:
        _TRIES[lexicon] = Trie(lexicon.ordinary, lexicon.prefix)
    return _TRIES[lexicon]
