"""Special and other added tokens, which are found in the text as written before any scheme sees it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import regex

from .stage import Span

_WORD = regex.compile(r"\w")
_SPACES = regex.compile(r"\s*")
_SPACES_BEFORE = regex.compile(r"(?r)\s*")


class AddedToken(NamedTuple):
    id: int
    content: str
    special: bool = True
    normalized: bool = False  # looked for after normalizing, not before
    lstrip: bool = False  # swallows the whitespace on its left
    rstrip: bool = False
    single_word: bool = False  # not inside a word
    verbatim: bool = False  # its content is already in normalized form


Part = tuple[Span, int | None]  # an added token with its id, or the text between two with None


class Finder:
    def __init__(self, tokens: Iterable[AddedToken]) -> None:
        self.tokens = {token.content: token for token in tokens if token.content}
        longest_first = sorted(self.tokens, key=len, reverse=True)
        self.pattern = re.compile("|".join(map(re.escape, longest_first))) if self.tokens else None

    def split(self, span: Span, specials_as_text: bool) -> Iterator[Part]:
        text, done = span.text, 0
        for match in self.pattern.finditer(text) if self.pattern else ():
            token, (start, end) = self.tokens[match[0]], match.span()
            if token.special and specials_as_text:
                continue
            if token.single_word and _WORD.search(text[max(0, start - 1) : start] + text[end : end + 1]):
                continue
            if token.lstrip and (spaces := _SPACES_BEFORE.match(text, min(done, start), start)):
                start = max(done, spaces.start())
            if token.rstrip and (spaces := _SPACES.match(text, end)):
                end = spaces.end()
            if done < start:
                yield span.cut(done, start), None
            if start < end:
                yield span.cut(start, end), token.id
            done = end
        if done < len(text):
            yield span.cut(done, len(text)) if done else span, None
