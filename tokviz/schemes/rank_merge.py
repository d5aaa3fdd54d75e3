"""Rank-merge BPE: start from single symbols, and keep joining the neighbouring pair of lowest rank.

>>> import tokviz
>>> tokviz.from_merges(["b c", "a b"]).tokenize("abc")
<Tokenization: a|bc>

Looking through all pairs after each merge would cost n². Here the pairs wait in a heap and the tokens
form a linked list, so a merge touches only its two neighbours and a piece costs n log n.
"""

from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from itertools import pairwise

from ..lexicon import GAP, Lexicon, Match
from ..record import Record
from .merge_steps import Lookup, MergeStep
from .scheme import Scheme


@dataclass(frozen=True, eq=False, repr=False)
class RankMerge(Scheme):
    name = "rank-merge"

    @classmethod
    def objection(cls, lexicon: Lexicon) -> str | None:
        return "it has no merges or ranks" if lexicon.merges is None else None

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        whole = self.lexicon.ids.get(piece) if self.lexicon.whole_piece else None
        if whole is None:
            return self.merge(piece, record)
        found = [(whole, 0, len(piece))]
        # The lookup is mostly a shortcut. Where merging arrives at the same token, a trace shows the merges.
        if record and (merged := self.merge(piece, record)) != found:
            record.steps = [Lookup(record, found, 0, len(piece), merged)]
        return found

    def symbols(self, piece: str) -> list[Match]:
        """One token for each byte or character, before any merge."""
        lexicon = self.lexicon
        matches: list[Match] = []
        for at, symbol in enumerate(piece):
            if lexicon.prefix and at:
                symbol = lexicon.prefix + symbol
            if lexicon.suffix and at == len(piece) - 1:
                symbol += lexicon.suffix
            if symbol in lexicon.ids:
                matches.append((lexicon.ids[symbol], at, at + 1))
            else:
                matches += lexicon.cover(piece, at, at + 1)
        return lexicon.fuse(matches)

    def merge(self, piece: str, record: Record | None = None) -> list[Match]:
        assert self.lexicon.merges is not None
        merge_of = self.lexicon.merges.get
        symbols = self.symbols(piece)
        gaps = [match for match in symbols if match[0] == GAP]
        tokens = [match for match in symbols if match[0] != GAP] if gaps else symbols.copy()
        count = len(tokens)
        before, after = list(range(-1, count)), list(range(1, count + 1))

        # A merge is (rank, joined id). `waiting[i]` is the one on offer between token i and the next.
        waiting = [*(merge_of((left[0], right[0])) for left, right in pairwise(tokens)), None]
        heap = [(merge[0], i, merge) for i, merge in enumerate(waiting) if merge]
        heapify(heap)  # lowest rank first and, on a tie, the leftmost
        if record:
            record.initial = symbols

        while heap:
            rank, i, merge = heappop(heap)
            if waiting[i] is not merge:
                continue  # an earlier merge took one of these two tokens
            j = after[i]
            left, right = tokens[i], tokens[j]
            joined = (merge[1], left[1], right[2])
            waiting[i] = None
            if record:
                while heap and waiting[heap[0][1]] is not heap[0][2]:
                    heappop(heap)
                rival = (heap[0][0], tokens[heap[0][1]], tokens[after[heap[0][1]]]) if heap else None
                record.steps.append(MergeStep(record, (joined,), left[1], right[2], rank, left, right, rival))

            tokens[i], waiting[j] = joined, None
            after[i] = after[j]
            before[after[j]] = i
            for k in (before[i], i):  # only the pairs on either side of the new token have changed
                if k >= 0 and after[k] < count:
                    waiting[k] = offer = merge_of((tokens[k][0], tokens[after[k]][0]))
                    if offer:
                        heappush(heap, (offer[0], k, offer))

        result, i = [], 0
        while i < count:
            result.append(tokens[i])
            i = after[i]
        return sorted(result + gaps, key=lambda match: match[1]) if gaps else result
