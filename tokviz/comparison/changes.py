"""What changed from one tokenizer to another: which tokens, and the counts on a corpus.

A token is the text that it stands for, however its file spells that.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

import regex

from ..labels import shorten
from ..pipeline.encoder import Encoder
from ..pipeline.quick import quick_ids
from ..schemes.lexicon import Entry, Lexicon
from ..stats.documents import Source, common_cut
from ..stats.token_kinds import common_spelling
from .search import Search, ids_of, shrink
from .texts import texts_for, whole_text


class MovedToken(NamedTuple):
    label: str
    a: int  # its id in each
    b: int


class TokenChanges(NamedTuple):
    added: list[Entry]
    removed: list[Entry]
    renumbered: list[MovedToken]
    kept: dict[int, int]  # from each shared token's id in one vocabulary to that in the other


def _identity(lexicon: Lexicon, id: int) -> tuple[bytes, bool, bool]:
    is_added = id in lexicon.special or id in lexicon.added
    ends_word = bool(lexicon.suffix) and lexicon.spellings[id].endswith(lexicon.suffix)
    text = lexicon.bytes_of[id] if is_added else common_spelling(lexicon, id)
    return text, id in lexicon.fallback_bytes, ends_word


def _markers(lexicon: Lexicon) -> object:
    return lexicon.byte_level, lexicon.space, lexicon.prefix, lexicon.suffix


def _shared(ours: Lexicon, theirs: Lexicon) -> dict[int, int]:
    kept = {}
    if _markers(ours) == _markers(theirs):
        kept = {id: id for id, spelling in ours.spellings.items() if theirs.spellings.get(id) == spelling}
    unmatched: dict[object, deque[int]] = defaultdict(deque)
    for id in sorted(theirs.spellings.keys() - kept.keys()):
        unmatched[_identity(theirs, id)].append(id)
    for id in sorted(ours.spellings.keys() - kept.keys()):
        if alike := unmatched.get(_identity(ours, id)):
            kept[id] = alike.popleft()
    return dict(sorted(kept.items()))


def token_changes(a: Encoder, b: Encoder) -> TokenChanges:
    kept = _shared(a.lexicon, b.lexicon)
    return TokenChanges(
        added=[b.lexicon.entries[id] for id in sorted(b.lexicon.spellings.keys() - set(kept.values()))],
        removed=[a.lexicon.entries[id] for id in sorted(a.lexicon.spellings.keys() - kept.keys())],
        renumbered=[MovedToken(a.lexicon.label_of[old], old, new) for old, new in kept.items() if old != new],
        kept=kept,
    )


def _is_reached(encoder: Encoder, id: int) -> bool:
    return any(id in quick_ids(encoder, text) for text in texts_for(encoder.lexicon, id))


def newly_unreachable(a: Encoder, b: Encoder, kept: dict[int, int]) -> list[Entry]:
    """Parts of a character are left out, as they have no text of their own."""
    return [
        b.lexicon.entries[new]
        for old, new in kept.items()
        if whole_text(b.lexicon.bytes_of[new]) is not None and not _is_reached(b, new) and _is_reached(a, old)
    ]


MOST_WORDS = 100
# Neither tokenizer's own pieces will do for both. A script without spaces is taken a clause at a time.
_WORD = regex.compile(r" ?[\p{L}\p{M}]{1,40}| ?\p{N}{1,40}| ?[^\s\p{L}\p{M}\p{N}]{1,40}|\s{1,40}(?!\S)|\s")


class Word(NamedTuple):
    text: str
    times: int  # that it occurs
    a: str  # how each cuts it, alone
    b: str
    change: int  # in tokens, over all those times


class CorpusChange(NamedTuple):
    a: int  # the corpus's tokens under each
    b: int
    words: list[Word]  # of those that they cut differently, the ones that change the count most

    @property
    def change(self) -> int:
        return self.b - self.a

    def __repr__(self) -> str:
        words = shorten(", ".join(repr(word.text) for word in self.words[:5]), 80)
        return f"<CorpusChange from {self.a:,} to {self.b:,} tokens{': ' if words else ''}{words}>"


def _cut(encoder: Encoder, word: str) -> list[str]:
    adds_space = bool(encoder.lexicon.space) and len(word) > 1  # such a tokenizer puts its own in front
    return [encoder.lexicon.label_of[id] for id in quick_ids(encoder, word.removeprefix(" ") if adds_space else word)]


def _most_affected(counts: Counter[str], a: Encoder, b: Encoder) -> list[Word]:
    words = []
    for text, times in counts.items():
        ours, theirs = _cut(a, text), _cut(b, text)
        if ours != theirs:
            words.append(Word(text, times, "|".join(ours), "|".join(theirs), times * (len(theirs) - len(ours))))
    return sorted(words, key=lambda word: (-abs(word.change), -word.times, word.text))[:MOST_WORDS]


def corpus_change(texts: Sequence[Source], search: Search) -> CorpusChange:
    """The corpus also joins the search, if that has found no example yet."""
    a, b = search.a, search.b
    counts: Counter[str] = Counter()
    in_a = in_b = 0
    for document in texts:
        for _, chunk, _ in document.passages(common_cut([a, b])):
            ours, theirs = ids_of(a, chunk), ids_of(b, chunk)
            in_a += len(ours)
            in_b += len(theirs)
            counts.update(found[0] for found in _WORD.finditer(chunk))
            if ours != theirs and search.example is None:
                search.example = shrink(chunk, search.failing)
    search.tried["tokens of the corpus"] = in_a
    return CorpusChange(in_a, in_b, _most_affected(counts, a, b))
