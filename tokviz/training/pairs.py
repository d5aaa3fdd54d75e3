"""The corpus during training: its tokens, and where each neighbouring pair stands and how often.

Each distinct piece is stored once, with its count as a weight, in one long linked list. A merge visits only
the places where its pair stands and corrects the counts on either side, so nothing is ever recounted.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise

from ..lexicon import Pair

NOTHING = -1  # between pieces, and where a token was merged into its left neighbour


class Pairs:
    def __init__(self, pieces: Iterable[tuple[Sequence[int], int]]) -> None:
        self.tokens, self.weights = [NOTHING], [0]
        self.counts: defaultdict[Pair, int] = defaultdict(int)  # overlaps count: aaa holds aa twice
        self.places: defaultdict[Pair, array[int]] = defaultdict(partial(array, "i"))  # some may be stale
        self.frequency: Counter[int] = Counter()
        for ids, weight in pieces:
            for at, pair in enumerate(pairwise(ids), len(self.tokens)):
                self.counts[pair] += weight
                self.places[pair].append(at)
            for id in ids:
                self.frequency[id] += weight
            self.tokens += *ids, NOTHING
            self.weights += [weight] * (len(ids) + 1)
        self.before = array("i", range(-1, len(self.tokens) - 1))
        self.after = array("i", range(1, len(self.tokens) + 1))
        self.total = self.frequency.total()
        self._stale: dict[Pair, int] = {}

    def first_place(self, pair: Pair) -> int:
        """Where the pair is first met in the corpus as it now stands."""
        places, skip = self.places[pair], self._stale.get(pair, 0)
        while (self.tokens[places[skip]], self.tokens[self.after[places[skip]]]) != pair:
            skip = self._stale[pair] = skip + 1
        return places[skip]

    def merge(self, pair: Pair, new: int) -> list[Pair]:
        """Replace the pair with `new`, left to right, and return the pairs that this creates."""
        tokens, before, after, counts, places = self.tokens, self.before, self.after, self.counts, self.places
        left, right = pair
        created: dict[Pair, None] = {}
        merged = 0
        for at in places.pop(pair):
            partner = after[at]
            if tokens[at] != left or tokens[partner] != right:
                continue
            weight, previous, following = self.weights[at], before[at], after[partner]
            if (neighbour := tokens[previous]) != NOTHING:
                counts[neighbour, left] -= weight
                counts[fresh := (neighbour, new)] += weight
                places[fresh].append(previous)
                created[fresh] = None
            if (neighbour := tokens[following]) != NOTHING:
                counts[right, neighbour] -= weight
                counts[fresh := (new, neighbour)] += weight
                places[fresh].append(at)
                created[fresh] = None
            tokens[at], tokens[partner] = new, NOTHING
            after[at], before[following] = following, at
            merged += weight
        counts[pair] = 0
        self.frequency[left] -= merged
        self.frequency[right] -= merged
        self.frequency[new] += merged
        self.total -= merged
        return [each for each in created if counts[each]]
