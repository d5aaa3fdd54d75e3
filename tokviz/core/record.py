"""What a scheme writes down while it cuts one piece. Every picture and sentence is made from this."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import regex

from .labels import number, quote, quote_cut
from .lexicon import Lexicon
from .match import GAP, Match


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

    record: "Record"
    made: Sequence[Match]
    start: int
    end: int

    @property
    def label(self) -> str:
        """What this step made or, if it made nothing yet, looked at."""
        return self.record.names(self.made) or self.record.text(self.start, self.end)

    @property
    def candidates(self) -> list[Candidate]:
        """The winner and everything it beat."""
        return []

    def value_of(self, candidate: Candidate) -> str:
        """A candidate's value, as the explanation would write it."""
        return "–" if candidate.value is None else number(candidate.value)

    @property
    def explanation(self) -> str:
        """The decision and its reason, in a plain sentence or two."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<Step: {self.explanation}>"


@dataclass(slots=True, eq=False, repr=False)
class Told(Step):
    """A step that had no options to weigh."""

    sentence: str

    @property
    def explanation(self) -> str:
        return self.sentence


@dataclass(slots=True, eq=False, repr=False)
class Record:
    piece: str  # in the vocabulary's own spelling
    lexicon: Lexicon
    initial: Sequence[Match] = ()  # the tokens before the first step
    steps: list[Step] = field(default_factory=list)
    matches: Sequence[Match] = ()  # the result

    def text(self, start: int, end: int) -> str:
        return self.lexicon.show(self.lexicon.read(self.piece[start:end]))

    def quoted(self, start: int, end: int) -> str:
        return quote(self.text(start, min(end, start + 200)))

    def name(self, match: Match) -> str:
        id, start, end = match
        return self.text(start, end) if id == GAP else self.lexicon.label_of[id]

    def names(self, matches: Iterable[Match]) -> str:
        return "|".join(map(self.name, matches))

    def quoted_cut(self, matches: Iterable[Match]) -> str:
        return quote_cut(map(self.name, islice(matches, 120)))

    @property
    def foremost(self) -> str:
        """The word for what comes first in this piece. In Arabic or Hebrew that is not on the left."""
        text = self.lexicon.read(self.piece[:400]).decode(errors="ignore")
        return "earliest" if regex.search(r"[\p{bc=R}\p{bc=AL}]", text) else "leftmost"

    def fate(self, made: Sequence[Match]) -> str:
        """How a sentence about text with no token ends."""
        if made[0].id == GAP:
            return "it is lost"
        if made[0].id == self.lexicon.unknown:
            return f"it becomes the unknown token {self.name(made[0])}"
        return "it falls back to its bytes, " + " ".join(map(self.name, made))


def replay(initial: Sequence[Match], steps: Sequence[Step]) -> list[Match]:
    """The tokens after `steps`. Each step's tokens replace those that lay under them."""
    starting_at: dict[int, list[Match]] = {}  # a character's fallback bytes all start at one place

    def put(matches: Iterable[Match]) -> None:
        for match in matches:
            starting_at.setdefault(match.start, []).append(match)

    put(match for match in initial if match.id != GAP)
    for step in steps:
        if step.made:
            at = step.made[0].start
            while at < step.made[-1].end:
                replaced = starting_at.pop(at, None)
                at = replaced[-1].end if replaced else at + 1
            put(step.made)
    return [match for start in sorted(starting_at) for match in starting_at[start] if match.id != GAP]
