"""Stages that rewrite text: case, accents, Unicode forms, markers, and the byte table."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import regex

from ..byte_table import spell_bytes
from .patterns import Pattern, literal, own
from .stage import Edit, Rewriter, Span

GRAPHEME = regex.compile(r"\p{RI}\p{RI}(?=\p{RI})|\X")  # \X alone recounts a run of flags at every flag


@dataclass(frozen=True)
class Replace(Rewriter):
    """Replace each match with a string, or with what a function makes of it."""

    name: str
    pattern: Pattern
    new: str | Callable[[str], str]

    def _new(self, old: str) -> str:
        return self.new if isinstance(self.new, str) else self.new(old)

    def rewrite(self, text: str) -> str:
        return text and self.pattern.sub(lambda match: self._new(match[0]), text)

    def edits(self, text: str) -> Iterable[Edit]:
        return ((start, end, self._new(text[start:end])) for start, end in self.pattern.ranges(text))


@dataclass(frozen=True)
class Prefix(Rewriter):
    """Put a space or its marker in front, so that the first word is spelled like the others."""

    marker: str
    again: bool = False  # even if the text starts with it
    positional: bool = False  # only at the very start of the user's text
    name = "prefix space"

    def rewrite(self, text: str) -> str:
        return self.marker + text if text and (self.again or not text.startswith(self.marker)) else text

    def edits(self, text: str) -> Iterable[Edit]:
        return [(0, 0, self.marker)] if self.rewrite(text) != text else []

    def follow(self, span: Span) -> Span:
        return span if self.positional and span.text and span.starts[0] else super().follow(span)


@dataclass(frozen=True)
class UnicodeForm(Rewriter):
    name: Literal["NFC", "NFD", "NFKC", "NFKD"]

    def rewrite(self, text: str) -> str:
        return unicodedata.normalize(self.name, text)

    def edits(self, text: str) -> Iterator[Edit]:
        for run in regex.finditer(r"(?s).?[^\x00-\x7f]+", text):
            yield from self._narrow(run.start(), run[0])

    def _narrow(self, start: int, old: str) -> Iterator[Edit]:
        """Pin a change on single characters where that gives the same result, else on graphemes."""
        if (new := self.rewrite(old)) == old:
            return
        if self.name.endswith("D"):  # characters decompose one by one; at most their accents change places
            done = 0
            for at, character in enumerate(old, start):
                length = len(self.rewrite(character))
                yield at, at + 1, new[done : done + length]
                done += length
            return
        for parts in (list(old), GRAPHEME.findall(old)):
            if len(parts) > 1 and "".join(map(self.rewrite, parts)) == new:
                for part in parts:
                    yield from self._narrow(start, part)
                    start += len(part)
                return
        yield start, start + len(old), new


@dataclass(frozen=True)
class ByteSpelling(Rewriter):
    """Write each UTF-8 byte as one character of the byte table."""

    name = "bytes"

    def rewrite(self, text: str) -> str:
        return spell_bytes(text.encode())

    def follow(self, span: Span) -> Span:
        spelled = self.rewrite(span.text)
        if len(spelled) == len(span.text):
            return Span(spelled, span.starts, span.ends)
        sources = [at for at, character in enumerate(span.text) for _ in character.encode()]
        return Span(spelled, [span.starts[at] for at in sources], [span.ends[at] for at in sources])


def _mend(surrogates: str) -> str:
    return surrogates.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


# As in tiktoken: a surrogate pair is its character, and a lone surrogate is U+FFFD.
SURROGATES = Replace("surrogates", own(r"[\ud800-\udbff][\udc00-\udfff]|[\ud800-\udfff]"), _mend)
# One character at a time, so a word's last Σ does not become ς.
LOWERCASE = Replace("lower-case", own(r"\p{Changes_When_Lowercased}"), str.lower)
STRIP_ACCENTS = Replace("strip accents", own(r"\p{M}+"), "")
STRIP_LEFT = Replace("strip", own(r"\A\s+"), "")
STRIP_RIGHT = Replace("strip", own(r"(?<!\s)\s++\Z"), "")
_CJK = (
    r"[\u4e00-\u9fff\u3400-\u4dbf\U00020000-\U0002a6df\U0002a700-\U0002b81f\U0002b920-\U0002ceaf"
    r"\uf900-\ufaff\U0002f800-\U0002fa1f]"
)


def mark_spaces(marker: str) -> Replace:
    return Replace("mark spaces", literal(" "), marker)


def bert(
    lowercase: bool, strip_accents: bool | None = None, clean_text: bool = True, handle_chinese_chars: bool = True
) -> list[Rewriter]:
    stages: list[Rewriter] = []
    if clean_text:
        stages.append(Replace("clean", own(r"(?V1)[[\p{Cc}\p{Cf}\p{Co}\ufffd]--[\t\n\r]]+"), ""))
        stages.append(Replace("clean", own(r"[^\S ]"), " "))
    if handle_chinese_chars:
        stages.append(Replace("pad CJK", own(_CJK), " {} ".format))
    if lowercase if strip_accents is None else strip_accents:
        stages += UnicodeForm("NFD"), Replace("strip accents", own(r"\p{Mn}+"), "")
    return [*stages, LOWERCASE] if lowercase else stages
