"""Rank-merge's decisions, in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ..core.labels import Sentence, number, quote
from ..core.lexicon import Lexicon
from ..core.match import Match
from ..core.record import Candidate, Record, Step, replay


def worth(lexicon: Lexicon, rank: float) -> str:
    """SentencePiece speaks of the highest score where the others speak of the lowest rank."""
    if not lexicon.scores:
        return f"rank {number(rank)}"
    score = round(-rank) if rank % 1 == 0 else -rank
    return f"score {number(score)}"


def both(record: Record, left: Match, right: Match) -> str:
    return f"{quote(record.name(left))} and {quote(record.name(right))}"


def pairs_on(record: Record, tokens: Sequence[Match], winner: Match | None = None) -> list[Candidate]:
    """Every two neighbours with their rank, if they have one. `winner` is the left token of the pair that won."""
    assert record.lexicon.merges is not None
    candidates = []
    for left, right in pairwise(tokens):
        rule = record.lexicon.merges.get((left.id, right.id))
        label = f"{record.name(left)} + {record.name(right)}"
        candidates.append(Candidate(label, left.start, right.end, rule.rank if rule else None, left == winner))
    return candidates


class RunnerUp(NamedTuple):
    rank: float
    left: Match
    right: Match


@dataclass(slots=True, eq=False, repr=False)
class MergeStep(Step):
    rank: float
    left: Match
    right: Match
    rival: RunnerUp | None  # the pair that came second

    @property
    def tokens_before(self) -> list[Match]:
        steps = self.record.steps
        return replay(self.record.initial, steps[: steps.index(self)])

    @property
    def candidates(self) -> list[Candidate]:
        return pairs_on(self.record, self.tokens_before, self.left)

    def value_of(self, candidate: Candidate) -> str:
        return "–" if candidate.value is None else worth(self.record.lexicon, candidate.value).partition(" ")[2]

    @property
    def explanation(self) -> str:
        record, rival = self.record, self.rival
        lexicon = record.lexicon
        join = f"Join {both(record, self.left, self.right)} into {quote(self.label)}: {worth(lexicon, self.rank)}"
        if rival is None:
            return f"{join}. No other pair here can merge."
        if rival.rank == self.rank:
            return f"{join} is a tie, and the {record.foremost} pair goes first."
        best = "highest" if lexicon.scores else "lowest"
        second = f"{both(record, rival.left, rival.right)}, {worth(lexicon, rival.rank)}"
        return f"{join} is the {best} here. Next best: {second}."


def merge_step(
    record: Record, pairs: list[tuple[float, int, int]], before: list[Match], after: list[Match]
) -> MergeStep:
    """The step in which the best of these pairs was joined."""
    ranking = sorted(pairs)
    rival = None
    if len(ranking) > 1:
        rank, at, _ = ranking[1]
        rival = RunnerUp(rank, before[at], before[at + 1])
    rank, at, _ = ranking[0]
    new = after[at]
    return MergeStep(record, (new,), new.start, new.end, rank, before[at], before[at + 1], rival)


@dataclass(slots=True, eq=False, repr=False)
class Lookup(Step):
    merged: Sequence[Match]  # what merging would have given

    @property
    def explanation(self) -> str:
        merged = self.record.quoted_cut(self.merged)
        return Sentence(
            f"The whole piece is the token {quote(self.label)}, so it is taken. Merging would give {merged}."
        )
