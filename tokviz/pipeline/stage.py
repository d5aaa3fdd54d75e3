"""What normalizers and splitters have in common. A stage turns one text into zero or more, with or without offsets."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..errors import TokvizError
from .piece import Edit, Piece, Range


class Stage:
    name: str  # a caption; nothing may depend on it
    positional = False  # whether it must know where its text stands, which only `align` tells it

    def apply(self, text: str) -> list[str]:
        raise NotImplementedError

    def align(self, piece: Piece, unmatched: list[Range]) -> Iterable[Piece]:
        """As `apply`, with offsets. The ranges of any text that it loses are added to `unmatched`."""
        raise NotImplementedError


class Rewriter(Stage):
    """A stage that changes characters and cuts nothing. A subclass gives `edits`, or the two methods built on it."""

    local = False  # it never looks past a space
    marks_spaces = False  # it puts in the ▁ markers, without which the vocabulary cannot be used

    def edits(self, text: str) -> Iterable[Edit]:
        raise NotImplementedError

    def rewrite(self, text: str) -> str:
        parts = []
        done = 0
        for start, end, new in self.edits(text):
            parts += [text[done:start], new]
            done = end
        return "".join(parts) + text[done:]

    def follow(self, piece: Piece) -> Piece:
        """As `rewrite`, with offsets."""
        return piece.edit(self.edits(piece.text)) if piece.text else piece

    def apply(self, text: str) -> list[str]:
        rewritten = self.rewrite(text)
        return [rewritten] if rewritten else []

    def align(self, piece: Piece, unmatched: list[Range]) -> Iterable[Piece]:
        rewritten = self.follow(piece)
        return [rewritten] if rewritten.text else []


_SURROGATES = re.compile(r"[\ud800-\udbff][\udc00-\udfff]|[\ud800-\udfff]")


@dataclass(frozen=True)
class MendSurrogates(Rewriter):
    """As in tiktoken: a surrogate pair is its character, and a lone surrogate is U+FFFD."""

    name = "surrogates"
    local = True

    def edits(self, text: str) -> Iterator[Edit]:
        if not text.isascii():
            for found in _SURROGATES.finditer(text):
                mended = found[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
                yield Edit(found.start(), found.end(), mended)


SURROGATES = MendSurrogates()


def apply_all(stages: Iterable[Stage], text: str) -> list[str]:
    texts = [text] if text else []
    for stage in stages:
        texts = stage.apply(texts[0]) if len(texts) == 1 else [new for old in texts for new in stage.apply(old)]
        if isinstance(stage, Rewriter):
            check_growth(len(text), sum(map(len, texts)))
    return texts


def align_all(stages: Iterable[Stage], piece: Piece, unmatched: list[Range]) -> list[Piece]:
    """As `apply_all`, with offsets."""
    pieces = [piece]
    for stage in stages:
        pieces = [new for old in pieces for new in stage.align(old, unmatched)]
        if isinstance(stage, Rewriter):
            check_growth(len(piece.text), sum(len(new.text) for new in pieces))
    return pieces


def check_growth(before: int, after: int) -> None:
    """A few dozen stages that each double the text would fill memory."""
    if after > 100 * before + 1000:
        raise TokvizError("This tokenizer's stages make the text over 100 times as long, so they were stopped.")
