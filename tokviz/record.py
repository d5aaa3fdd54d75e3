"""What a scheme writes down while it cuts one piece. Every picture and sentence is made from this."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .labels import label, quote
from .lexicon import GAP, Lexicon, Match


class Candidate(NamedTuple):
    """One option that a step weighed. `start` and `end` index the piece's `symbols`."""

    label: str
    start: int
    end: int
    value: float | None  # its rank, total or id, as the scheme goes; None if it was not possible
    won: bool


@dataclass(slots=True, eq=False, repr=False)
class Step:
    """One decision. It holds only what changed: the tokens made, over `symbols[start:end]` of its piece."""

    _record: "Record"
    _made: Sequence[Match]
    start: int
    end: int

    @property
    def label(self) -> str:
        """What this step made or, if it made nothing yet, looked at."""
        return "|".join(map(self._record.name, self._made)) or self._record.text(self.start, self.end)

    @property
    def candidates(self) -> list[Candidate]:
        """The winner and everything it beat."""
        return []

    @property
    def explanation(self) -> str:
        """The decision and its reason, in a plain sentence or two."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<Step: {self.explanation}>"


@dataclass(slots=True, eq=False, repr=False)
class Record:
    piece: str
    lexicon: Lexicon
    initial: Sequence[Match] = ()  # the tokens on the board before the first step
    steps: list[Step] = field(default_factory=list)
    matches: Sequence[Match] = ()  # the result

    def text(self, start: int, end: int) -> str:
        return label(self.lexicon.read(self.piece[start:end]))

    def quoted(self, start: int, end: int) -> str:
        return quote(self.text(start, min(end, start + 200)))

    def name(self, match: Match) -> str:
        return self.text(*match[1:]) if match[0] == GAP else self.lexicon.label_of[match[0]]

    def fate(self, made: Sequence[Match]) -> str:
        """How a sentence about text with no token ends."""
        if made[0][0] == GAP:
            return "it is lost"
        if made[0][0] == self.lexicon.unknown:
            return f"it becomes the unknown token {self.name(made[0])}"
        return "it falls back to its bytes, " + " ".join(map(self.name, made))


def replay(initial: Sequence[Match], steps: Sequence[Step]) -> list[Match]:
    """The tokens on the board after `steps`. Each step's tokens replace those that lay under them."""
    board: dict[int, list[Match]] = {}
    for match in initial:
        if match[0] != GAP:
            board.setdefault(match[1], []).append(match)
    for step in steps:
        if step._made:
            at = step._made[0][1]
            while at < step._made[-1][2]:
                at = board.pop(at)[-1][2] if at in board else at + 1
            for match in step._made:
                board.setdefault(match[1], []).append(match)
    return [match for start in sorted(board) for match in board[start] if match[0] != GAP]
