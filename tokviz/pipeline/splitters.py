"""The split, which Hugging Face calls the pre-tokenizer: stages that cut text into pieces. No token spans two."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar

import regex

from ..caching import WithoutCaches
from ..errors import TokvizError, unknown_name
from ..schemes.lexicon import spell_bytes
from .piece import Piece, Range
from .stage import Rewriter, Stage

T = TypeVar("T")
Dialect = Literal["tiktoken", "tokenizers", "python"]

_LOWER, _UPPER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]", r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LEAD, _CLITIC = r"[^\r\n\p{L}\p{N}]?", r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
PATTERNS = {
    "gpt2": r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+",
    "cl100k": (
        rf"'(?i:[sdmt]|ll|ve|re)|{_LEAD}+\p{{L}}++|\p{{N}}{{1,3}}+| ?[^\s\p{{L}}\p{{N}}]++[\r\n]*+"
        r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
    ),
    "o200k": (
        rf"{_LEAD}{_UPPER}*{_LOWER}+{_CLITIC}|{_LEAD}{_UPPER}+{_LOWER}*{_CLITIC}|\p{{N}}{{1,3}}"
        r"| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    ),
    "whitespace": r"\S+|\s+",
}
# On ASCII text the standard library finds GPT-2's pieces in under half the time.
_GPT2_ASCII = re.compile(r" ?[A-Za-z]+|'(?:[stmd]|re|ve|ll)| ?[0-9]+| ?[^\sA-Za-z0-9]+|\s+(?!\S)|\s+", re.ASCII)


@dataclass(frozen=True)
class Pattern(WithoutCaches):
    """A regular expression with a time limit. formats/patterns.py makes one from what a user or a file gives."""

    source: str
    dialect: Dialect = "python"
    trusted: bool = False  # tokviz's own patterns skip the time limit, which makes matching four times slower
    translated: str = field(default="", compare=False)  # the source, from its dialect into that of `regex`

    @property
    def well_known(self) -> bool:
        return self.dialect == "tiktoken" and self.source in PATTERNS.values()

    @cached_property
    def compiled(self) -> regex.Pattern[str]:
        return regex.compile(self.translated or self.source)

    def _with_time_limit(self, text: str, search: Callable[[float | None], T]) -> T:
        limit = None if self.trusted else 2 + len(text) / 100_000
        try:
            return search(limit)
        except (TimeoutError, MemoryError):
            raise TokvizError(
                f"The pattern {self.source!r:.200} backtracks too much: it ran for {limit or 0:.0f} seconds on "
                f"{len(text):,} characters and was stopped."
            ) from None

    def findall(self, text: str) -> list[str]:
        if self.source == PATTERNS["gpt2"] and text.isascii():
            return _GPT2_ASCII.findall(text)
        if self.compiled.groups or not self.trusted:
            return [text[start:end] for start, end in self.ranges(text) if start < end]
        return self.compiled.findall(text)

    def ranges(self, text: str) -> Iterable[tuple[int, int]]:
        if self.source == PATTERNS["gpt2"] and text.isascii():
            return map(re.Match.span, _GPT2_ASCII.finditer(text))
        return self._with_time_limit(
            text, lambda limit: [m.span() for m in self.compiled.finditer(text, timeout=limit)]
        )

    def sub(self, replace: Callable[[Any], str], text: str) -> str:
        return self._with_time_limit(text, lambda limit: self.compiled.sub(replace, text, timeout=limit))


def own(source: str) -> Pattern:
    return Pattern(source, trusted=True)


def literal(text: str) -> Pattern:
    return own(regex.escape(text) or "(?!)")


BEHAVIOURS = ("Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous")


@dataclass(frozen=True)
class Splitter(Stage):
    name: str = field(compare=False)
    pattern: Pattern
    # Its pattern was published with the vocabulary, so that a port has to copy it.
    published: bool = field(default=False, compare=False, kw_only=True)
    shortcut: bool = field(default=False, kw_only=True)  # it changes no id, and only saves work

    def ranges(self, text: str) -> Iterable[Range]:
        raise NotImplementedError

    def apply(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self.ranges(text) if start < end]

    def lost_between(self, ranges: Iterable[Range], length: int) -> Iterable[Range]:
        """Most splitters drop the text between their pieces by design, and that is no gap."""
        return ()

    def align(self, piece: Piece, unmatched: list[Range]) -> list[Piece]:
        ranges = list(self.ranges(piece.text))
        unmatched += [piece.origin(start, end) for start, end in self.lost_between(ranges, len(piece.text))]
        return [piece.slice(start, end) for start, end in ranges if start < end]


@dataclass(frozen=True)
class FindPieces(Splitter):
    """The pieces are what the pattern finds, as in GPT-2 and tiktoken."""

    by_design: bool = False  # whether unmatched text is meant to go

    def ranges(self, text: str) -> Iterable[Range]:
        return self.pattern.ranges(text)

    def apply(self, text: str) -> list[str]:
        return self.pattern.findall(text)

    def lost_between(self, ranges: Iterable[Range], length: int) -> Iterator[Range]:
        if self.by_design or self.pattern.well_known:  # the well-known patterns match everything
            return
        done = 0
        for start, end in (*ranges, (length, length)):
            if start > done:
                yield done, start
            done = end


@dataclass(frozen=True)
class AtDelimiters(Splitter):
    """The pattern finds delimiters, and the behaviour says what becomes of them, as in tokenizer.json."""

    behaviour: str = "Isolated"
    invert: bool = False

    def __post_init__(self) -> None:
        if self.behaviour not in BEHAVIOURS:
            raise unknown_name("split behaviour", self.behaviour, BEHAVIOURS)

    def apply(self, text: str) -> list[str]:
        return [text] if self._has_no_cut(text) else super().apply(text)

    def _has_no_cut(self, text: str) -> bool:
        """A quick test, as most words have nothing to cut at."""
        if not self.pattern.trusted or self.invert or self.behaviour == "Removed":
            return False
        first_possible_cut = 1 if self.behaviour == "MergedWithNext" else 0
        return not self.pattern.compiled.search(text, first_possible_cut)

    def _parts(self, text: str) -> Iterator[tuple[int, int, bool]]:
        """The whole text in ranges, each marked if it is a delimiter."""
        done, previous = 0, None
        for start, end in self.pattern.ranges(text):
            if start == end and start == previous:
                continue  # tokenizers skips an empty match that touches the last one
            if done < start:
                yield done, start, self.invert
            yield start, end, not self.invert
            done = previous = end
        if done < len(text):
            yield done, len(text), self.invert

    def ranges(self, text: str) -> list[Range]:
        ranges: list[Range] = []
        previous = False
        for start, end, delimiter in self._parts(text):
            joins = (
                (self.behaviour == "MergedWithPrevious" and delimiter and not previous)
                or (self.behaviour == "MergedWithNext" and previous and not delimiter)
                or (self.behaviour == "Contiguous" and delimiter == previous)
            )
            if joins and ranges:
                ranges[-1] = ranges[-1][0], end
            elif not (delimiter and self.behaviour == "Removed"):
                ranges.append((start, end))
            previous = delimiter
        return ranges


@dataclass(frozen=True)
class ByteSpelling(Rewriter):
    """Write each UTF-8 byte as one character of the byte table, as the ByteLevel pre-tokenizer does."""

    name = "bytes"

    def rewrite(self, text: str) -> str:
        return spell_bytes(text.encode())

    def follow(self, piece: Piece) -> Piece:
        return piece.spelled_as(self.rewrite(piece.text))


PUNCTUATION = own(r"[!-/:-@\[-`{-~\p{P}]")
AT_WHITESPACE = FindPieces("at whitespace", own(r"\S+"), by_design=True)
BERT_SPLIT = (AT_WHITESPACE, AtDelimiters("at punctuation", PUNCTUATION))


def between_words(spellings: Iterable[str], marker: str) -> tuple[Stage, ...]:
    """SentencePiece has no split. But if no token spans two words, cutting between them changes nothing."""
    if any(marker in spelling.lstrip(marker) for spelling in spellings):
        return ()
    words = own(f"{marker}+[^{marker}]*|[^{marker}]+")
    return (FindPieces("before each word (no token spans two)", words, shortcut=True),)
