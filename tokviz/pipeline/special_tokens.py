"""Special tokens: finding them in the text, which is the first stage, and adding BOS and EOS, which is the last."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from ..errors import whole_number
from ..schemes.lexicon import Lexicon
from .piece import Piece

_WORD = regex.compile(r"\w")
_SPACES = regex.compile(r"\s*")
_SPACES_BEFORE = regex.compile(r"(?r)\s*")


class AddedToken(NamedTuple):
    """A token that is looked for in the text before the split. The flags are those of tokenizer.json."""

    id: int
    content: str
    special: bool = True
    normalized: bool = False  # looked for after normalizing, not before
    lstrip: bool = False  # swallows the whitespace on its left
    rstrip: bool = False
    single_word: bool = False  # not inside a word
    verbatim: bool = False  # its content is already in normalized form


class Finder:
    """It splits a piece at each added token, and gives those their ids."""

    def __init__(self, tokens: Iterable[AddedToken]) -> None:
        self.tokens = {token.content: token for token in tokens if token.content}
        longest_first = sorted(self.tokens, key=len, reverse=True)
        self.pattern = re.compile("|".join(map(re.escape, longest_first))) if self.tokens else None

    def split(self, piece: Piece, split_special_tokens: bool) -> Iterator[Piece]:
        text = piece.text
        done = 0
        for found in self.pattern.finditer(text) if self.pattern else ():
            token = self.tokens[found[0]]
            start, end = found.span()
            if token.special and split_special_tokens:
                continue
            neighbours = text[max(0, start - 1) : start] + text[end : end + 1]
            if token.single_word and _WORD.search(neighbours):
                continue
            if token.lstrip and (spaces := _SPACES_BEFORE.match(text, min(done, start), start)):
                start = max(done, spaces.start())
            if token.rstrip and (spaces := _SPACES.match(text, end)):
                end = spaces.end()
            if done < start:
                yield piece.slice(done, start)
            if start < end:
                yield piece.slice(start, end, token.id)
            done = end
        if done < len(text):
            yield piece.slice(done, len(text)) if done else piece


@dataclass(frozen=True)
class PostProcessor:
    """The special tokens that a model expects around a text, such as BOS and EOS."""

    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()

    @property
    def ids(self) -> tuple[int, ...]:
        return self.before + self.after

    def when(self, add_special_tokens: bool) -> "PostProcessor":
        """What to add. Under the switches add-bos and add-eos, that is something even when nothing was asked for."""
        return self if add_special_tokens else PostProcessor()

    def around(self, ids: list[int]) -> list[int]:
        return [*self.before, *ids, *self.after]

    def room(self, max_length: int | None) -> int | None:
        """How many tokens `max_length` leaves for the text."""
        if max_length is None:
            return None
        name = "max_length, which counts the special tokens," if self.ids else "max_length"
        return whole_number(max_length, name, len(self.ids)) - len(self.ids)


_USUAL_BOS = ("<s>", "[CLS]", "<bos>", "<|begin_of_text|>", "<|startoftext|>", "<|endoftext|>")
_USUAL_EOS = ("</s>", "[SEP]", "<eos>", "<|end_of_text|>", "<|endoftext|>")


def usual_bos_and_eos(lexicon: Lexicon, own: PostProcessor) -> PostProcessor:
    """The model's own or, on a side where it has nothing, the special token that models usually have there."""
    specials = {lexicon.spellings[id]: id for id in lexicon.special}

    def first_of(names: Sequence[str]) -> tuple[int, ...]:
        return tuple(specials[name] for name in names if name in specials)[:1]

    return PostProcessor(own.before or first_of(_USUAL_BOS), own.after or first_of(_USUAL_EOS))
