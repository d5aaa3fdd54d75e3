"""What training leaves behind: a tokenizer, and each decision on the way to it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..encoder import Encoder
from ..errors import whole_number
from ..labels import plural, quote
from ..result import Result, table
from ..tokenizer import Tokenizer
from .merging import TIES

if TYPE_CHECKING:
    import pandas as pd


class Rival(NamedTuple):
    left: bytes
    right: bytes
    count: int  # type: ignore[assignment]
    score: float  # what pairs are ranked by: the count in BPE
    labels: tuple[str, str]


class Merge(NamedTuple):
    left: bytes
    right: bytes
    count: int  # type: ignore[assignment]
    score: float
    labels: tuple[str, str]
    tie: bool
    runners_up: tuple[Rival, ...]
    tokens: int  # in the corpus afterwards
    id: int


class Round(NamedTuple):
    size: int  # of the vocabulary afterwards
    tokens: int
    log_likelihood: float
    dropped: tuple[tuple[str, float], ...]  # labels and losses, the most useful first


class Settings(NamedTuple):
    vocab_size: int
    scheme: str
    alphabet: str
    pattern: str
    ties: str
    special_tokens: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Training(Result):
    """`merges` is the history of BPE and WordPiece, and `rounds` that of unigram."""

    _settings: Settings
    _build: Callable[[int], Encoder]
    _excerpt: str  # the corpus's beginning, to show
    _bytes: int
    _initial_tokens: int
    merges: list[Merge] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=list)
    stopped_early: str | None = None  # why it has fewer tokens than were asked for

    @property
    def _steps(self) -> int:
        return len(self.merges or self.rounds)

    @property
    def _noun(self) -> str:
        return "round" if self._settings.scheme == "unigram" else "merge"

    @property
    def _token_counts(self) -> list[int]:
        """The corpus's length before the first step and after each."""
        return [self._initial_tokens, *(each.tokens for each in self.merges), *(each.tokens for each in self.rounds)]

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self._build(self._steps), "trained")

    def at(self, n: int) -> Tokenizer:
        """The tokenizer after `n` merges or, for unigram, `n` rounds of pruning."""
        n = whole_number(n, "The number of steps", 0, self._steps)
        return self.tokenizer if n == self._steps else Tokenizer(self._build(n), f"trained at {n:,}")

    def _explanation(self, index: int) -> str:
        counts = self._token_counts[index : index + 2]
        change = f"The text goes from {counts[0]:,} to {plural(counts[1], 'token')}."
        if self.rounds:
            size, _, _, dropped = self.rounds[index]
            again = f"Then score the rest again. {change}"
            return f"Drop the {plural(len(dropped), 'token')} that would be missed least, leaving {size:,}. {again}"
        merge = self.merges[index]
        pair = f"{quote(merge.labels[0])} and {quote(merge.labels[1])} stand together {plural(merge.count, 'time')}"
        best = "the highest score" if self._settings.scheme == "wordpiece" else "more than any other pair"
        why = f": a tie, which this pair wins because {TIES[self._settings.ties]}" if merge.tie else f", {best}"
        joined = counts[0] - counts[1]
        overlap = f" Some of them overlap, so only {joined:,} can merge." * (joined < merge.count)
        return f"{pair}{why}.{overlap} {change}"

    def to_frame(self) -> "pd.DataFrame":
        """A row per merge or round."""
        if self._settings.scheme == "unigram":
            rounds = ((at, *each[:3], len(each.dropped)) for at, each in enumerate(self.rounds, 1))
            return table(rounds, ["round", *Round._fields])
        rows = (
            (rank, *each.labels, each.count, each.score, each.tie, rivals, each.tokens)
            for rank, each in enumerate(self.merges)
            for rivals in [", ".join(f"{' + '.join(rival.labels)} ({rival.count})" for rival in each.runners_up)]
        )
        frame = table(rows, ["rank", "left", "right", "count", "score", "tie", "runners_up", "tokens"])
        return frame if self._settings.scheme == "wordpiece" else frame.drop(columns="score")

    def __repr__(self) -> str:
        steps = plural(self._steps, self._noun)
        early = ", stopped early" * bool(self.stopped_early)
        return f"<Training: {self._settings.scheme}, {steps}, {len(self.tokenizer.vocabulary):,} tokens{early}>"
