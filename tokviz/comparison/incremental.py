"""A long text under several tokenizers, worked through chunk by chunk, so that an edit costs only its own chunk."""

import time
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from ..caching import BoundedDict
from ..pipeline.results import Counts
from ..schemes.scheme import Record
from ..tokenizer import Tokenizer
from .alignment import Alignment
from .chunks import SPREAD, margin, next_boundary, trace_chunk

SHORTEST_CHUNK = 300
Carries = tuple[float, ...]  # one for each tokenizer


class Chunk(NamedTuple):
    """What the text between two boundaries adds to the totals. It does not depend on where that text stands."""

    context: str  # all the text that it was worked out from
    is_last: bool
    length: int
    counts: tuple[Counts, ...]
    gap_edges: tuple[tuple[bool, bool], ...]  # whether a gap touches its start, and its end
    differences: tuple[float, ...]  # where each begins, from the chunk's start
    carries: Carries  # to the next chunk


class _RecentRecords(BoundedDict[Record]):
    max_entries = 2000


class IncrementalComparison:
    def __init__(self, tokenizers: Sequence[Tokenizer]) -> None:
        self.encoders = [tok.encoder for tok in tokenizers]
        self.names = [tok.title for tok in tokenizers]
        self.margin = max(map(margin, self.encoders), default=0)
        self.records = [_RecentRecords() for _ in self.encoders]
        self.text = ""
        self.chunks: list[Chunk] = []  # those that are known so far, from the start of the text
        self.boundaries = [0]  # where each starts, and where the last of them ends
        self.known: dict[object, Chunk] = {}
        self.latest_cost = 0.0  # the seconds that working out a chunk last took
        self._drawable = lru_cache(maxsize=3)(partial(self._align, with_steps=True))

    def edit(self, text: str) -> None:
        if text != self.text:
            self.text, self.chunks, self.boundaries = text, [], [0]
            if len(self.known) > 200 + len(text) // 100:
                self.known = dict(list(self.known.items())[len(self.known) // 3 :])

    @property
    def is_one_chunk(self) -> bool:
        return len(self.text) <= SHORTEST_CHUNK + SPREAD

    @property
    def done(self) -> bool:
        return bool(self.chunks) and self.chunks[-1].is_last

    def advance(self, seconds: float, at_least_one: bool = True) -> None:
        """Go on through the text for about that long. Chunks that are known already take no time."""
        deadline = time.perf_counter() + seconds
        while not self.done:
            start = self.boundaries[-1]
            carries = self._carries_into(len(self.chunks))
            opening = max(0, start - self.margin)
            key = self.text[opening : start + SHORTEST_CHUNK + SPREAD + self.margin], start - opening, carries
            chunk = self.known.pop(key, None)  # and put back as the newest
            if chunk is None or not self._still_holds(chunk, opening):
                began = time.perf_counter()
                if began + self.latest_cost > deadline and not at_least_one:
                    return
                chunk = self._chunk(start, carries)
                self.latest_cost = time.perf_counter() - began
                at_least_one = False
            self.known[key] = chunk
            self.chunks.append(chunk)
            self.boundaries.append(start + chunk.length)

    def _carries_into(self, index: int) -> Carries:
        return self.chunks[index - 1].carries if index > 0 else (0,) * len(self.encoders)

    def _still_holds(self, chunk: Chunk, opening: int) -> bool:
        reaches_end = opening + len(chunk.context) == len(self.text)
        return self.text.startswith(chunk.context, opening) and (reaches_end or not chunk.is_last)

    def _chunk(self, start: int, carries: Carries) -> Chunk:
        end = next_boundary(self.encoders, self.text, start, start + SHORTEST_CHUNK)
        is_whole = (start, end) == (0, len(self.text))  # then it is about to be drawn, and needs its steps
        if is_whole:
            alignment, carries = self._drawable(self.text, start, end, carries)
        else:
            alignment, carries = self._align(self.text, start, end, carries, with_steps=False)
        rows = alignment.tokenizations
        return Chunk(
            context=self.text[max(0, start - self.margin) : end + self.margin],
            is_last=end == len(self.text),
            length=end - start,
            counts=tuple(row.counts for row in rows),
            gap_edges=tuple(
                (row.gaps[0][0] == start, row.gaps[-1][1] == end) if row.gaps else (False, False) for row in rows
            ),
            differences=tuple(segment.low.coordinate - start for segment in alignment.disputed),
            carries=carries,
        )

    def _align(self, text: str, start: int, end: int, carries: Carries, with_steps: bool) -> tuple[Alignment, Carries]:
        traced = [
            trace_chunk(encoder, name, text, (start, end), carry, records if with_steps else None)
            for encoder, name, carry, records in zip(self.encoders, self.names, carries, self.records)
        ]
        return Alignment([tokens for tokens, _ in traced]), tuple(carry for _, carry in traced)

    def around(self, start: int, end: int) -> Alignment:
        """The tokenizers lined up, with their steps, on a range of the text and a little more.

        Beyond the chunks that are known, the boundary before it is a guess, which holds under all the usual patterns.
        """
        if start <= self.boundaries[-1] + SPREAD:
            index = min(bisect_right(self.boundaries, start), len(self.chunks) + (0 if self.done else 1)) - 1
            first, carries = self.boundaries[index], self._carries_into(index)
        else:
            first, carries = self._guess_boundary_before(start), self._carries_into(0)
        if end <= self.boundaries[-1]:
            last = self.boundaries[bisect_left(self.boundaries, end)]
        else:
            last = next_boundary(self.encoders, self.text, first, end)
        return self._drawable(self.text, first, last, carries)[0]

    def _guess_boundary_before(self, position: int) -> int:
        reach = SPREAD
        while reach < position:
            boundary = next_boundary(self.encoders, self.text, position - reach, position - reach)
            if boundary <= position:
                return boundary
            reach *= 8
        return 0

    @property
    def counts(self) -> list[Counts]:
        """For each tokenizer, over the chunks that are known."""
        totals = []
        for row in range(len(self.encoders)):
            counts = [chunk.counts[row] for chunk in self.chunks]
            edges = [chunk.gap_edges[row] for chunk in self.chunks]
            continued = sum(ends_in_gap and starts_in_gap for (_, ends_in_gap), (starts_in_gap, _) in pairwise(edges))
            tokens, unknown, gaps = map(sum, zip(Counts(), *counts))
            totals.append(Counts(tokens, unknown, gaps - continued))
        return totals

    @property
    def differences(self) -> list[float]:
        """Where each begins, in the chunks that are known."""
        return [start + offset for start, chunk in zip(self.boundaries, self.chunks) for offset in chunk.differences]
