"""Rank-merge BPE: start from single symbols, and keep joining the neighbouring pair of lowest rank.

>>> import tokviz
>>> tokviz.from_merges(["b c", "a b"]).tokenize("abc")
<Tokenization: a|bc>

`ids` looks through all pairs after each merge, which costs n². In `merge`, which is traced, the pairs wait in a
heap and the tokens form a linked list, so a merge touches only its two neighbours and a piece costs n log n.
"""

from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from itertools import pairwise
from math import inf

from ..lexicon import GAP, Lexicon, Match
from ..record import Record
from .merge_steps import Lookup, MergeStep
from .scheme import Scheme

NEVER = (inf, GAP)  # a merge is (rank, joined id), and this one stands for a pair that has none


@dataclass(frozen=True, eq=False, repr=False)
class RankMerge(Scheme):
    name = "rank-merge"

    @classmethod
    def objection(cls, lexicon: Lexicon) -> str | None:
        return "it has no merges or ranks" if lexicon.merges is None else None

    def ids(self, piece: str) -> list[int]:
        """The algorithm at its plainest. For a short piece it is also the quickest, and `encode` uses it."""
        lexicon = self.lexicon
        if type(self) is not RankMerge or len(piece) > 40 or not lexicon.starts_plainly(piece):
            return super().ids(piece)
        assert lexicon.merges is not None
        merge_of = lexicon.merges.get
        ids = [lexicon.ids[symbol] for symbol in piece]
        merges = [merge_of(pair) or NEVER for pair in pairwise(ids)]
        while merges and (best := min(merges)) is not NEVER:
            at = merges.index(best)
            ids[at] = best[1]
            del ids[at + 1], merges[at]
            if at > 0:
                merges[at - 1] = merge_of((ids[at - 1], ids[at])) or NEVER
            if at < len(merges):
                merges[at] = merge_of((ids[at], ids[at + 1])) or NEVER
        return ids

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        whole = self.lexicon.ids.get(piece) if self.lexicon.whole_piece else None
        if whole is None:
            return self.merge(piece, record)
        found = [(whole, 0, len(piece))]
        # The lookup is mostly a shortcut. Where merging arrives at the same token, a trace shows the merges.
        if record and (merged := self.merge(piece, record)) != found:
            record.steps = [Lookup(record, found, 0, len(piece), merged)]
        return found

    def merge(self, piece: str, record: Record | None = None) -> list[Match]:
        assert self.lexicon.merges is not None
        merge_of = self.lexicon.merges.get
        symbols = self.lexicon.symbols(piece)
        gaps = [match for match in symbols if match[0] == GAP]
        tokens = [match for match in symbols if match[0] != GAP] if gaps else symbols.copy()
        count = len(tokens)
        before, after = list(range(-1, count)), list(range(1, count + 1))

        # `waiting[i]` is the merge on offer between token i and the next.
        waiting = [*map(merge_of, pairwise([token[0] for token in tokens])), None]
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
