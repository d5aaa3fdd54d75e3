"""Stages that cut text into pieces. No token ever spans two pieces."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import regex

from ..errors import unknown_name
from .patterns import PATTERNS, Pattern, own
from .stage import Range, Span, Stage

SHORTCUT = "before each word (no token spans two)"  # a split that changes no id
BEHAVIOURS = ("Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous")


class Splitter(Stage):
    pattern: Pattern

    def ranges(self, text: str) -> Iterable[Range]:
        raise NotImplementedError

    def apply(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self.ranges(text) if start < end]

    def lose(self, span: Span, start: int, end: int, gaps: list[Range]) -> None:
        """Called for text between pieces. Most splitters drop it by design, and that is no gap."""

    def align(self, span: Span, gaps: list[Range], window: Range | None = None) -> Iterator[Span]:
        first, last = 0, len(span.text)
        if window:
            first, last = bisect_left(span.ends, window[0]), bisect_right(span.starts, window[1])
        done = 0
        for start, end in self.ranges(span.text):
            if start > done:
                self.lose(span, done, start, gaps)
            if start >= last:
                return
            if end > first and end > start:
                yield span.cut(start, end)
            done = end
        if done < len(span.text):
            self.lose(span, done, len(span.text), gaps)


@dataclass(frozen=True)
class Matches(Splitter):
    """The pieces are the pattern's matches, as in GPT-2 and tiktoken."""

    name: str
    pattern: Pattern
    by_design: bool = False  # whether unmatched text is meant to go

    def ranges(self, text: str) -> Iterable[Range]:
        return self.pattern.ranges(text)

    def apply(self, text: str) -> list[str]:
        return self.pattern.findall(text)

    def lose(self, span: Span, start: int, end: int, gaps: list[Range]) -> None:
        if not self.by_design:
            gaps.append(span.origin(start, end))


@dataclass(frozen=True)
class Split(Splitter):
    """The pattern finds delimiters, and the behaviour says what becomes of them, as in tokenizer.json."""

    name: str
    pattern: Pattern
    behaviour: str = "Isolated"
    invert: bool = False

    def __post_init__(self) -> None:
        if self.behaviour not in BEHAVIOURS:
            raise unknown_name("split behaviour", self.behaviour, BEHAVIOURS)

    def apply(self, text: str) -> list[str]:
        if self.pattern.trusted and not self.invert and self.behaviour != "Removed":
            found = self.pattern.compiled.search(text, 1)
            if not found and (self.behaviour == "MergedWithNext" or not self.pattern.compiled.match(text)):
                return [text]  # most words have nothing to cut at
        return super().apply(text)

    def _parts(self, text: str) -> Iterator[tuple[int, int, bool]]:
        """The whole text in stretches, each marked if it is a delimiter."""
        done, previous = 0, None
        for start, end in self.pattern.ranges(text):
            if start == end == previous:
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


PUNCTUATION = own(r"[!-/:-@\[-`{-~\p{P}]")
AT_WHITESPACE = Matches("at whitespace", own(r"\S+"), by_design=True)
BERT_SPLIT = (AT_WHITESPACE, Split("at punctuation", PUNCTUATION))


def by_pattern(pattern: str) -> Matches:
    """The splitter for a `pattern=` option: a well-known name, or a regular expression as tiktoken reads it."""
    if isinstance(pattern, str) and regex.fullmatch(r"[\w-]*", pattern):
        if (name := pattern.removesuffix("_base").replace("r50k", "gpt2").replace("p50k", "gpt2")) not in PATTERNS:
            raise unknown_name("split pattern", pattern, [*PATTERNS, "none"])
        pattern = PATTERNS[name]
    checked = Pattern.given(pattern)
    name = next((name for name, source in PATTERNS.items() if source == checked.source), "custom")
    return Matches(f"{name} pattern", checked)


def named_splitters(pattern: str | None) -> tuple[Stage, ...]:
    return () if pattern is None or pattern == "none" else (by_pattern(pattern),)


def between_words(spellings: Iterable[str], marker: str) -> tuple[Stage, ...]:
    """SentencePiece has no split. But if no token spans two words, cutting between them changes nothing."""
    if any(marker in spelling.lstrip(marker) for spelling in spellings):
        return ()
    return (Matches(SHORTCUT, own(f"{marker}+[^{marker}]*|[^{marker}]+")),)
