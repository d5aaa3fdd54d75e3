"""A stage turns one text into zero or more. It can do so quickly, or keeping track of offsets."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..errors import TokvizError

Range = tuple[int, int]
Edit = tuple[int, int, str]  # replace text[start:end] with this


class Span(NamedTuple):
    """Text on its way to the scheme. Character i came from `starts[i]:ends[i]` of the user's own string."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def of(cls, text: str) -> "Span":
        return cls(text, range(len(text)), range(1, len(text) + 1))

    def cut(self, start: int, end: int) -> "Span":
        return Span(self.text[start:end], self.starts[start:end], self.ends[start:end])

    def origin(self, start: int, end: int) -> Range:
        """Where a stretch came from. An empty stretch, as for inserted text, came from an empty one."""
        if start < end:
            return self.starts[start], self.ends[end - 1]
        at = self.starts[start] if start < len(self.text) else self.ends[-1]
        return at, at

    def edit(self, edits: Iterable[Edit]) -> "Span":
        texts: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        done = 0
        for start, end, new in edits:
            first, last = self.origin(start, end)
            texts += self.text[done:start], new
            starts += *self.starts[done:start], *[first] * len(new)
            ends += *self.ends[done:start], *[last] * len(new)
            done = end
        if not texts:
            return self
        return Span("".join(texts) + self.text[done:], [*starts, *self.starts[done:]], [*ends, *self.ends[done:]])


class Stage:
    name: str
    positional = False  # whether it must know where its text stands, which only `align` tells it

    def apply(self, text: str) -> list[str]:
        raise NotImplementedError

    def align(self, span: Span, gaps: list[Range], window: Range | None = None) -> Iterable[Span]:
        """As `apply`, with offsets. Lost text goes into `gaps`; what lies outside `window` may be left out."""
        raise NotImplementedError


class Rewriter(Stage):
    """A stage that changes characters and cuts nothing."""

    def rewrite(self, text: str) -> str:
        raise NotImplementedError

    def edits(self, text: str) -> Iterable[Edit]:
        raise NotImplementedError

    def follow(self, span: Span) -> Span:
        return span.edit(self.edits(span.text)) if span.text else span

    def apply(self, text: str) -> list[str]:
        return [text] if (text := self.rewrite(text)) else []

    def align(self, span: Span, gaps: list[Range], window: Range | None = None) -> Iterable[Span]:
        return [span] if (span := self.follow(span)).text else []


def run(stages: Iterable[Stage], text: str) -> list[str]:
    texts = [text] if text else []
    for stage in stages:
        texts = stage.apply(texts[0]) if len(texts) == 1 else [new for old in texts for new in stage.apply(old)]
        if isinstance(stage, Rewriter):
            check_growth(len(text), sum(map(len, texts)))
    return texts


def check_growth(before: int, after: int) -> None:
    """A few dozen stages that each double the text would fill memory."""
    if after > 100 * before + 1000:
        raise TokvizError("This tokenizer's stages make the text over 100 times as long, so they were stopped.")
