"""The long part of `check`: texts that try all of a tokenizer, and a note of what each lot covers."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product
from typing import NamedTuple

from ..core.labels import plural
from ..corpus.documents import Document, Pool, Source
from ..corpus.samples import parallel_texts
from ..tokenizer import Tokenizer
from .other_tokens import OFTEN_ADDED
from .vocabulary_texts import contests, packed, reaching_every_token

# Each Unicode category, and each character that some engine or normalizer treats in a way of its own. All are old
# enough for every library to agree on.
_LETTERS = "aZséÉßǅʰªжΣςİıſאبकก世あｶ한𝐀"
_MARKS = "\u0301\u093e\u094d\u20dd\ufe0f"
_NUMBERS = "07٣१Ⅷ²½①"
_SIGNS = "_-()«»!.,'’\"/\\#+$^`~©—。▁🙂\ufffd"
_SPACES = " \t\n\r\x0b\x0c\x1c\x1f\x85\xa0\u1680\u2003\u2028\u2029\u202f\u3000"
_UNSEEN = "\x00\x01\x7f\xad\u200b\u200d\ufeff\ue000"
CHARACTERS = _LETTERS + _MARKS + _NUMBERS + _SIGNS + _SPACES + _UNSEEN
_COMMONEST = "aZ1.' \n\r\t/"
_ENDINGS = ("s", "t", "re", "ve", "m", "ll", "d")
MAX_UNCUT = 1_000_000  # characters of the corpus in one call


class Sweep(NamedTuple):
    covered: str
    texts: Iterable[str]


def sweeps(tok: Tokenizer, corpus: Sequence[Source], their_tokens: Iterable[str], refused: bool) -> Iterator[Sweep]:
    """The cheapest first. `refused` is whether the program refuses the text of special tokens."""
    added = tok.encoder.added
    own = [token.content for token in added if not (refused and token.special)]
    if own:
        yield Sweep(f"{len(own):,} of its {len(added):,} special and added tokens", _in_settings(own))
    known = {token.content for token in added}
    others = [text for text in dict.fromkeys([*sorted(their_tokens), *OFTEN_ADDED.split()]) if text not in known]
    yield Sweep(f"{len(others):,} tokens that the program might have added", _in_settings(others))
    yield Sweep(f"every pair of {len(CHARACTERS)} characters from all Unicode classes", _across_classes())
    languages = parallel_texts()
    yield Sweep(f"everyday text in {len(languages)} languages", languages.values())
    texts, reached = reaching_every_token(tok)
    rest = " (no text was found for the rest)" if reached < len(tok.vocabulary) else ""
    yield Sweep(f"{reached:,} of its {len(tok.vocabulary):,} tokens{rest}", texts)
    if words := contests(tok):
        yield Sweep(f"{plural(len(words), 'word')} in which two merges compete", packed(words, "\n"))
    if corpus:
        were_cut: list[str] = []
        yield Sweep("your corpus", _whole_texts(corpus, were_cut))
        if were_cut:
            yield Sweep(f"but {plural(len(were_cut), 'text')} of it only {MAX_UNCUT:,} characters at a time", [])


def _in_settings(tokens: Iterable[str]) -> Iterator[str]:
    """An added token may swallow spaces, refuse to stand inside a word, or be sought after normalizing."""
    for token in tokens:
        yield token
        yield f"a{token}b {token} c\n{token}\n{token}{token}  {token.upper()} {token.lower()} {token[:-1]} {token[1:]}"


def _across_classes() -> Iterator[str]:
    for character in CHARACTERS:  # at the ends of a text
        yield character
        yield f"{character * 2}a{character * 2}"
    pairs = [first + second for first, second in product(CHARACTERS, repeat=2)]
    yield from packed(pairs, "'s")  # punctuation takes the apostrophe, which shows what a character was taken for
    yield from packed(pairs, " ")
    yield from packed((f"{each * length}x" for each in CHARACTERS for length in (3, 4, 7, 33)), " ")
    yield from packed(map("".join, product(_COMMONEST, repeat=4)), "")
    endings = [case(ending) for ending in _ENDINGS for case in (str.lower, str.upper, str.title)]
    contractions = product(("it", "I", "", "1", ".", "\n"), "'’", endings, ("", "am", "AM", "e", "o", "1"))
    yield from packed(map("".join, contractions), " ")
    yield from packed(("1234567890" * 2)[:length] for length in range(1, 21))
    yield from ("a" * length for length in (99, 100, 101, 200, 201))  # WordPiece gives up on a long word


def _whole_texts(corpus: Sequence[Source], were_cut: list[str]) -> Iterator[str]:
    """A fault such as truncation shows only in a text's full length."""
    for source in corpus:
        if isinstance(source, Pool):
            yield from _whole_texts(source.parts, were_cut)
            continue
        texts = [source.blocks()] if isinstance(source, Document) else (iter([text]) for _, text in source.rows())
        for blocks in texts:
            characters = chain.from_iterable(blocks)
            yield "".join(islice(characters, MAX_UNCUT))
            is_cut = False
            while rest := "".join(islice(characters, MAX_UNCUT)):
                is_cut = True
                yield rest
            if is_cut:
                were_cut.append(source.name)
