"""Counting the tokens and pieces of documents, here or on an executor, without holding them all in memory."""

import os
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import NamedTuple

from ..core.browser import refuse_in_browser
from ..core.errors import TokvizError
from ..engine.encoder import Encoder
from ..engine.quick import QuickWalk, quick_walk
from ..pipeline.normalizers import UnicodeForm
from ..pipeline.span import Span
from ..pipeline.stage import apply_all
from .breaks import Cut, common_cut
from .documents import Source
from .loss import lost_characters
from .progress import progress

BATCH = 2**21  # characters sent to a worker at a time
OVERHEAD = 20  # what a text weighs in a batch besides its characters
MANY = 500  # more texts than a batch has chunks of a file
EXCERPT = 50_000
NFC = UnicodeForm("NFC")


@dataclass
class Share:
    """What one batch holds of one document."""

    passages: list[str] = field(default_factory=list)
    texts: int = 0  # how many of the passages begin a text
    cut_words: int = 0  # how many begin inside a word, which the passage before has counted


@dataclass
class Tally:
    ids: Counter[int] = field(default_factory=Counter)  # the vocabulary's own, before framing renumbers any
    lost: int = 0  # characters in gaps or unknown tokens

    def add(self, other: "Tally") -> None:
        self.ids.update(other.ids)
        self.lost += other.lost


@dataclass
class Measure:
    """A document's size, and what each encoder makes of it."""

    name: str
    tallies: list[Tally]
    texts: int = 0
    characters: int = 0
    bytes: int = 0
    words: int = 0
    is_nfc: bool = True

    def add(self, other: "Measure") -> None:
        for tally, more in zip(self.tallies, other.tallies):
            tally.add(more)
        self.texts += other.texts
        self.characters += other.characters
        self.bytes += other.bytes
        self.words += other.words
        self.is_nfc &= other.is_nfc


Batch = dict[tuple[int, str], Share]  # by the number of the source, and the name of the document in it
Measured = list[tuple[int, Measure]]  # each with the number of its source


def _needs_only_splitting(encoder: Encoder, texts: Sequence[str]) -> bool:
    """Whether the stages before the split leave all these texts as they are. Asking once saves half of a row's cost."""
    if encoder.normalizers or encoder.positional or not all(stage.local for stage in encoder.preparation):
        return False
    joined = "\n".join(texts)
    parts = encoder.normalize(encoder.find_added(Span.of(joined), False), False, with_offsets=False)
    first = next(parts, None)
    return first is not None and first.id is None and first.span.text == joined


def _count_chunks(walk: QuickWalk, texts: Sequence[str], added: Counter[int], chunks: Counter[str]) -> None:
    if len(texts) > MANY and _needs_only_splitting(walk.encoder, texts):
        chunks.update(chain.from_iterable(apply_all(walk.early_splitters, text) for text in texts))
        return

    def stretches() -> Iterator[list[str]]:
        for found in chain.from_iterable(map(walk.chunks, texts)):
            if isinstance(found, int):
                added[found] += 1
            else:
                yield found

    chunks.update(chain.from_iterable(stretches()))


def _count_ids(encoder: Encoder, texts: Sequence[str]) -> Counter[int]:
    """Chunks are counted first, so that each distinct one is looked up once."""
    walk = quick_walk(encoder)
    if not encoder.scheme.independent:
        return Counter(chain.from_iterable(map(walk.ids, texts)))
    ids: Counter[int] = Counter()
    chunks: Counter[str] = Counter()
    _count_chunks(walk, texts, ids, chunks)
    for chunk, count in chunks.items():
        for id in walk.ids_of_chunk[chunk]:
            ids[id] = ids.get(id, 0) + count
    return ids


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="surrogatepass"))


def _tally(encoder: Encoder, share: Share) -> Tally:
    ids = _count_ids(encoder, share.passages)
    lost = lost_characters(encoder, share.passages, ids)
    ids.update(encoder.framing.around(asked=False).ids * share.texts)
    return Tally(ids, lost)


def _measure_batch(encoders: Sequence[Encoder], batch: Batch) -> Measured:
    measured = []
    for (source, name), share in batch.items():
        passages = share.passages
        measure = Measure(name, [_tally(encoder, share) for encoder in encoders], share.texts)
        measure.characters = sum(map(len, passages))
        measure.bytes = sum(map(_size, passages))
        measure.words = sum(len(text.split()) for text in passages) - share.cut_words
        measure.is_nfc = all(text.isascii() or NFC.rewrite(text) == text for text in passages)
        measured.append((source, measure))
    return measured


def _batches(sources: Sequence[Source], cut: Cut) -> Iterator[Batch]:
    batch: Batch = defaultdict(Share)
    size = 0
    before = ""
    for at, source in enumerate(sources):
        for name, text, begins in source.passages(cut):
            share = batch[at, name]
            share.passages.append(text)
            share.texts += begins
            share.cut_words += not begins and bool(before[-1:].strip() and text[:1].strip())
            before = text
            size += len(text) + OVERHEAD
            if size >= BATCH:
                yield batch
                batch = defaultdict(Share)
                size = 0
    yield batch


def _measure_on(executor: Executor, encoders: Sequence[Encoder], batches: Iterable[Batch]) -> Iterator[Measured]:
    """Like `executor.map`, which would read the whole corpus before returning anything."""
    refuse_in_browser("start threads or processes", "Leave out executor=.")
    if not callable(getattr(executor, "submit", None)) or isinstance(executor, type):
        raise TokvizError(f"executor= takes an executor, such as ProcessPoolExecutor(4), not {executor!r:.60}.")
    pending: deque[Future[Measured]] = deque()
    cores = os.cpu_count() or 1
    most_pending = max(16, 2 * cores)
    try:
        for batch in batches:
            pending.append(executor.submit(_measure_batch, encoders, batch))
            if len(pending) >= most_pending:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def measures(
    sources: Sequence[Source], encoders: Sequence[Encoder], executor: Executor | None, title: str
) -> Iterator[Measure]:
    """One measure per document, in order, from one reading of the sources."""
    batches = _batches(sources, common_cut(encoders))
    if executor is None:
        measured: Iterator[Measured] = (_measure_batch(encoders, batch) for batch in batches)
    else:
        measured = _measure_on(executor, encoders, batches)
    with progress(title, sum(each.size for each in sources), "B") as bar:
        for _, parts in groupby(chain.from_iterable(measured), key=lambda each: each[0]):
            totals: dict[str, Measure] = {}  # the rows of a dataset's documents may come in any order
            for _, part in parts:
                if part.name in totals:
                    totals[part.name].add(part)
                else:
                    totals[part.name] = part
                bar.update(part.bytes)
            yield from totals.values()


def total_counts(sources: Sequence[Source], encoder: Encoder, executor: Executor | None, name: str) -> Counter[int]:
    ids: Counter[int] = Counter()
    for measure in measures(sources, [encoder], executor, name):
        ids.update(measure.tallies[0].ids)
    return ids


class PieceCounts(NamedTuple):
    counts: Counter[str]  # in order of first appearance
    added: int  # how many added tokens lay between them
    bytes: int
    excerpt: str  # the corpus's beginning
    characters: int
    lost: list[int]  # characters, under each of `losers`


def count_pieces(sources: Sequence[Source], encoder: Encoder, losers: Sequence[Encoder] = ()) -> PieceCounts:
    """The pieces under `encoder` and, from the same reading, how much text each of `losers` loses."""
    walk = quick_walk(encoder)
    cut = common_cut([encoder, *losers])
    added: Counter[int] = Counter()
    chunks: Counter[str] = Counter()
    size = 0
    characters = 0
    lost = [0] * len(losers)
    excerpt = ""
    with progress("reading", sum(each.size for each in sources), "B") as bar:
        for _, text, begins in chain.from_iterable(source.passages(cut) for source in sources):
            _count_chunks(walk, [text], added, chunks)
            if len(excerpt) < EXCERPT:
                separator = "\n" if begins and excerpt and not excerpt.endswith("\n") else ""
                excerpt = (excerpt + separator + text[:EXCERPT])[:EXCERPT]
            for at, loser in enumerate(losers):
                lost[at] += lost_characters(loser, [text])
            characters += len(text)
            size += _size(text)
            bar.update(_size(text))
    pieces: Counter[str] = Counter()
    for chunk, count in chunks.items():
        for piece in walk.pieces_of(chunk):
            pieces[piece] += count
    return PieceCounts(pieces, added.total(), size, excerpt, characters, lost)
