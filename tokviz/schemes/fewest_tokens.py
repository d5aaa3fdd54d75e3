"""Fewest tokens: the shortest path through the piece. No model was trained this way; it is a yardstick.

It is unigram's search with every token costing the same, so the best total is the smallest count.
Taking the longest token first can miss it:

>>> import tokviz
>>> toy = tokviz.from_tokens(["ab", "bcd"])
>>> toy.tokenize("abcd"), toy.using("fewest-tokens").tokenize("abcd")
(<Tokenization: ab|c|d>, <Tokenization: a|bcd>)
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from .greedy_trie import Trie, trie_of
from .lexicon import GAP
from .unigram import UNCOVERED, BestPath


@dataclass(frozen=True, eq=False, repr=False)
class FewestTokens(BestPath):
    name = "fewest-tokens"
    separable = True
    counts_tokens = True

    @cached_property
    def trie(self) -> Trie:
        return trie_of(self.lexicon)

    @cached_property
    def scores(self) -> Mapping[int, float]:
        """Leaving a character uncovered is the last resort, however many tokens it would save."""
        return {**dict.fromkeys(self.lexicon.ids.values(), -1), GAP: -1 - UNCOVERED}
