"""A corpus given as textbooks give it: each word, and how often it occurs."""

from collections import Counter
from collections.abc import Mapping
from numbers import Number
from typing import Any

from ..core.arguments import whole_number
from ..core.errors import TokvizError
from ..corpus.counting import EXCERPT, PieceCounts
from ..corpus.dataset import is_frame
from ..corpus.notices import warn
from ..corpus.records import folded
from ..engine.encoder import Encoder
from ..engine.quick import quick_walk

WordCounts = Mapping[str, int]
MAX_COUNT = 10**15  # scores are floats, which hold whole numbers exactly only so far


def as_word_counts(corpus: Any) -> WordCounts | None:
    """The checked counts if it is a dict with a number among its values. Any other dict is of named texts."""
    if is_frame(corpus) and len(corpus.columns) == 2 and "count" in map(folded, corpus.columns):
        raise TokvizError(
            "For word counts, pass a dict: dict(zip(words, counts)). To take each row once, pass read_corpus(frame)."
        )
    if not isinstance(corpus, Mapping):
        return None
    if not any(isinstance(value, Number) for value in corpus.values()):
        if corpus and all(isinstance(value, str) and value.strip().isdecimal() for value in corpus.values()):
            warn("The dict's values are strings, so they are taken as texts. For word counts, give them as ints.")
        return None
    counts = {}
    for word, count in corpus.items():
        if not isinstance(word, str) or not word:
            raise TokvizError(f'Word counts are written {{"low": 5}}. {word!r:.60} is not a word.')
        counts[word] = whole_number(count, f"The count of {word!r:.60}", 1, MAX_COUNT)
    return counts


def as_lines(counts: WordCounts) -> str:
    return "\n".join(f"{word} {count}" for word, count in counts.items())


def from_lines(text: str) -> WordCounts:
    """The reverse of `as_lines`. The counts of a word that is listed twice are added."""
    counts: Counter[str] = Counter()
    for number, line in enumerate(text.split("\n"), 1):
        match line.rsplit(maxsplit=1):
            case []:
                continue
            case [word, count] if count.isdecimal() and len(count) <= len(str(MAX_COUNT)):
                counts[word] += int(count)
            case _:
                raise TokvizError(f"Line {number:,} must be a word and its count, such as low 5, not {line!r:.60}.")
    return as_word_counts(counts) or {}


def count_words(counts: WordCounts, encoder: Encoder) -> PieceCounts:
    """What `count_pieces` would find if each word were a document of its own, that many times over."""
    walk = quick_walk(encoder)
    pieces: Counter[str] = Counter()
    added = 0
    for word, count in counts.items():
        for chunks in walk.chunks(word):
            if isinstance(chunks, int):
                added += count
                continue
            for chunk in chunks:
                for piece in walk.pieces_of(chunk):
                    pieces[piece] += count
    size = sum(count * len(word.encode(errors="surrogatepass")) for word, count in counts.items())
    characters = sum(count * len(word) for word, count in counts.items())
    return PieceCounts(pieces, added, size, "\n".join(counts)[:EXCERPT], characters, lost=[])
