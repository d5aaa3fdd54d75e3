"""Counting the tokens of documents, in this process or on an executor, without holding them all in memory."""

import os
import pickle
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

from ..corpus import Document
from ..encoder import Encoder
from ..progress import progress

BATCH = 2**21  # characters sent to a worker at a time

Batch = list[tuple[int, str]]  # chunks, each with its document's number


@dataclass
class Tally:
    ids: Counter[int] = field(default_factory=Counter)
    bytes: int = 0
    words: int = 0

    def add(self, other: "Tally") -> None:
        self.ids.update(other.ids)
        self.bytes += other.bytes
        self.words += other.words


@lru_cache(maxsize=4)
def _unpickled(data: bytes) -> Encoder:
    """A worker keeps its encoder, and so the cache of pieces, from one batch to the next."""
    encoder: Encoder = pickle.loads(data)
    return encoder


def _count(encoder: Encoder | bytes, batch: Batch) -> list[tuple[int, Tally]]:
    tally, counted = (_unpickled(encoder) if isinstance(encoder, bytes) else encoder).tally, []
    for at, group in groupby(batch, key=lambda each: each[0]):
        texts = [text for _, text in group]
        size = sum(len(text.encode(errors="surrogatepass")) for text in texts)
        counted.append((at, Tally(tally(texts), size, sum(len(text.split()) for text in texts))))
    return counted


def _batches(texts: Sequence[Document], cut: bool) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for at, document in enumerate(texts):
        for chunk in document.chunks(cut):
            batch.append((at, chunk))
            if (size := size + len(chunk)) >= BATCH:
                yield batch
                batch, size = [], 0
    yield batch


def _on(executor: Executor, encoder: Encoder, batches: Iterable[Batch]) -> Iterator[list[tuple[int, Tally]]]:
    """Like `executor.map`, which would read the whole corpus before returning anything."""
    data, pending = pickle.dumps(encoder), deque[Future[list[tuple[int, Tally]]]]()
    try:
        for batch in batches:
            pending.append(executor.submit(_count, data, batch))
            if len(pending) >= max(16, 2 * (os.cpu_count() or 1)):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def tallies(texts: Sequence[Document], encoder: Encoder, executor: Executor | None, name: str) -> Iterator[Tally]:
    """One tally per document, in order. Its ids are the vocabulary's own, before any shift."""
    batches = _batches(texts, encoder.may_cut)
    counted = _on(executor, encoder, batches) if executor else (_count(encoder, batch) for batch in batches)
    current, total = -1, None
    with progress(name, sum(each.size for each in texts), "B") as bar:
        for at, tally in (each for batch in counted for each in batch):
            bar.update(tally.bytes)
            if total and at == current:
                total.add(tally)
                continue
            if total:
                yield total
            current, total = at, tally
            total.ids.update(sum(encoder.forced, ()))
    if total:
        yield total


def overall(texts: Sequence[Document], encoder: Encoder, executor: Executor | None, name: str) -> Counter[int]:
    ids: Counter[int] = Counter()
    for tally in tallies(texts, encoder, executor, name):
        ids.update(tally.ids)
    return ids
