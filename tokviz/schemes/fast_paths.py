"""Faster ways to the results of rank_merge.py and unigram.py. Property tests hold them equal to the plain ones."""

from collections.abc import Callable, Mapping
from heapq import heappop, heappush
from itertools import pairwise
from math import inf
from typing import NamedTuple

from ..caching import once_per_object
from .greedy_trie import TOKEN, Trie
from .lexicon import GAP, Lexicon, Match, MergeTable


class Waiting(NamedTuple):
    """Two neighbours that can merge. These sort by rank, and then from the left."""

    rank: float
    at: int  # the left one's slot
    left: Match
    right: Match
    id: int  # of the token that they would become


OnMerge = Callable[[Match, Waiting, Waiting | None], None]  # given the new token, its pair, and the next best pair


def merge_with_heap(symbols: list[Match], merges: MergeTable, on_merge: OnMerge | None = None) -> list[Match]:
    """`rank_merge.merge` for long pieces.

    The pairs wait in a heap and the tokens form a linked list, so a merge touches only its two neighbours. A pair that
    an earlier merge has broken up stays in the heap, and is thrown away when it comes to the top.
    """
    count = len(symbols)
    tokens: list[Match | None] = list(symbols)  # a joined token takes its left half's slot, and empties the right's
    before = list(range(-1, count))
    after = list(range(1, count + 1))
    heap: list[Waiting] = []

    def offer(at: int) -> None:
        """Put the token at that slot and the next into the heap, if they can merge."""
        if at < 0 or after[at] == count:
            return
        left, right = tokens[at], tokens[after[at]]
        if left and right and (rule := merges.get((left.id, right.id))):
            heappush(heap, Waiting(rule.rank, at, left, right, rule.id))

    def best_waiting() -> Waiting | None:
        while heap:
            pair = heap[0]
            if tokens[pair.at] is pair.left and tokens[after[pair.at]] is pair.right:
                return pair
            heappop(heap)
        return None

    for at in range(count):
        offer(at)
    while best := best_waiting():
        heappop(heap)
        joined = Match(best.id, best.left.start, best.right.end)
        if on_merge:
            on_merge(joined, best, best_waiting())
        emptied = after[best.at]
        tokens[best.at] = joined
        tokens[emptied] = None
        after[best.at] = after[emptied]
        before[after[emptied]] = best.at
        offer(before[best.at])
        offer(best.at)
    return [token for token in tokens if token]


LONGEST = 400  # past this many symbols, the search for the lowest rank costs more than a heap


@once_per_object
def _alphabet(lexicon: Lexicon) -> frozenset[str]:
    return frozenset(spelling for spelling in lexicon.ids if len(spelling) == 1)


def needs_only_ranks(lexicon: Lexicon, piece: str) -> bool:
    """Whether `merge_ids` will do: the piece is short, and no symbol is marked or unknown."""
    if lexicon.prefix or lexicon.suffix or len(piece) > LONGEST:
        return False
    return _alphabet(lexicon).issuperset(piece)


def merge_ids(lexicon: Lexicon, piece: str, leave: int = 1) -> list[int]:
    """`rank_merge.merge` for ids alone, until `leave` tokens are left. It looks up only the pairs beside a merge."""
    assert lexicon.merges is not None
    rule_for = lexicon.merges.get
    ids = [lexicon.ids[symbol] for symbol in piece]
    rules = list(map(rule_for, pairwise(ids)))  # rules[at] joins ids[at] and ids[at + 1]
    ranks = [rule.rank if rule else inf for rule in rules]
    while len(ids) > leave:
        at = ranks.index(min(ranks))
        best = rules[at]
        if best is None:
            break
        ids[at] = best.id
        del ids[at + 1], rules[at], ranks[at]
        if at > 0:
            rule = rules[at - 1] = rule_for((ids[at - 1], ids[at]))
            ranks[at - 1] = rule.rank if rule else inf
        if at < len(ranks):
            rule = rules[at] = rule_for((ids[at], ids[at + 1]))
            ranks[at] = rule.rank if rule else inf
    return ids


class QuickPath(NamedTuple):
    tokens: list[Match]
    margin: float  # of the closest call along it
    largest: float  # the size of the largest total anywhere in the piece


def quick_path(piece: str, trie: Trie, scores: Mapping[int, float]) -> QuickPath:
    """`BestPath.viterbi` with the walk down the trie written in. Only the winning tokens are made."""
    size = len(piece)
    best = [0.0] + [-inf] * size
    second = [-inf] * (size + 1)
    last = [(GAP, 0)] * (size + 1)  # the id and start of the last token on the best way to each position
    for start in range(size):
        node = trie.root
        for end in range(start + 1, size + 1):
            node = node.get(piece[end - 1], {})
            if TOKEN in node or end == start + 1:
                id = node.get(TOKEN, GAP)
                total = best[start] + scores[id]
                if total > best[end]:
                    best[end], second[end], last[end] = total, best[end], (id, start)
                elif total > second[end]:
                    second[end] = total
            if not node:
                break
    tokens = []
    margin = inf
    end = size
    while end > 0:
        id, start = last[end]
        tokens.append(Match(id, start, end))
        margin = min(margin, best[end] - second[end])
        end = start
    return QuickPath(tokens[::-1], margin, max(map(abs, best)))
