"""Training by merging: pick the best pair, make it a token, and repeat.

BPE's best pair is the commonest. WordPiece's has the highest count over the product of its parts' counts,
so it favours parts that are seldom seen apart.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from heapq import heapify, heappop, heappush, heapreplace
from typing import Any, NamedTuple

from ..byte_table import GPT2_ORDER
from ..lexicon import Lexicon, Pair
from .pairs import Pairs

RUNNERS_UP = 5
TIES = {
    "first-seen": "it is met first in the text",
    "greatest": "its bytes sort last",
    "lowest-ids": "its ids are the lowest",
}
_DESCENDING = [chr(255 - byte) for byte in range(256)]


class Choice(NamedTuple):
    ranking: list[tuple[Pair, int, float]]  # the winner and the runners-up, each with its count and score
    made: int
    tokens: int  # in the corpus afterwards


def tie_breaker(rule: str, pairs: Pairs, lexicon: Lexicon) -> Callable[[Pair], Any]:
    """A key that is smallest for the pair that wins a tie."""
    if rule == "first-seen":
        return pairs.first_place
    if rule == "lowest-ids":
        return lambda pair: pair
    # The closing character is above every byte's, so that a longer string comes before its own beginning.
    return lambda pair: [lexicon.bytes_of[id].decode("latin-1").translate(_DESCENDING) + "\u0100" for id in pair]


def byte_order(ties: str) -> list[int]:
    """Each rule numbers the bytes as its reference does."""
    return GPT2_ORDER if ties == "lowest-ids" else list(range(256))


def learn(pieces: Mapping[str, int], lexicon: Lexicon, ties: str) -> tuple[int, Iterator[Choice]]:
    """The corpus's length in symbols, and its merges one by one. Each adds its token to `lexicon`."""
    ids, prefix = lexicon.ids, lexicon.prefix
    pairs = Pairs(([ids[piece[0]], *(ids[prefix + each] for each in piece[1:])], n) for piece, n in pieces.items())
    return pairs.total, _merges(pairs, lexicon, tie_breaker(ties, pairs, lexicon))


def _merges(pairs: Pairs, lexicon: Lexicon, tie: Callable[[Pair], Any]) -> Iterator[Choice]:
    counts, frequency, wordpiece = pairs.counts, pairs.frequency, bool(lexicon.prefix)

    def entry(pair: Pair) -> tuple[float, Any, Pair]:
        score = counts[pair] / (frequency[pair[0]] * frequency[pair[1]]) if wordpiece else counts[pair]
        return -score, tie(pair), pair

    heap = list(map(entry, counts))
    heapify(heap)
    involving: defaultdict[int, set[Pair]] = defaultdict(set)
    fresh = list(counts)
    while True:
        # An entry is corrected only when it reaches the top. That is safe while a pair's standing can only fall.
        best: dict[Pair, tuple[float, Any, Pair]] = {}
        while heap and len(best) <= RUNNERS_UP:
            pair = heap[0][2]
            if not counts[pair] or pair in best:
                heappop(heap)
            elif (current := entry(pair)) != heap[0]:
                heapreplace(heap, current)
            else:
                best[pair] = heappop(heap)
        if not best:
            return
        ranking = [(pair, counts[pair], -best[pair][0]) for pair in best]
        (left, right), *others = best
        for pair in others:
            heappush(heap, best[pair])

        spelling = lexicon.spellings[left] + lexicon.spellings[right][len(lexicon.prefix) :]
        made = lexicon.ids.setdefault(spelling, len(lexicon.spellings))
        lexicon.spellings[made] = spelling
        risen = created = pairs.merge((left, right), made)
        if wordpiece:  # both parts are rarer now, so every other pair they are in scores higher
            for pair in (*fresh, *created):
                involving[pair[0]].add(pair)
                involving[pair[1]].add(pair)
            for part in (left, right):
                involving[part] = {pair for pair in involving[part] if counts[pair]}
            fresh, risen = [], [*{*created, *involving[left], *involving[right]}]
            if len(heap) > 4 * len(counts):
                heap, risen = [], [pair for pair, count in counts.items() if count]
        for pair in risen:
            heappush(heap, entry(pair))
        yield Choice(ranking, made, pairs.total)
