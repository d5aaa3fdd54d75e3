"""Merging the leftmost pair that can merge, whatever its rank."""

from dataclasses import dataclass, replace
from functools import lru_cache

from ..encoder import Encoder
from ..labels import quote
from ..lexicon import GAP, JoinedRanks, Lexicon, Match
from ..record import Record
from ..schemes import RankMerge
from ..schemes.merge_steps import MergeStep, worth
from ..switches import Inapplicable, Switch


@dataclass(slots=True, eq=False, repr=False)
class Leftmost(MergeStep):
    @property
    def explanation(self) -> str:
        return (
            f"Join {self._pair(self._left, self._right)} into {quote(self.label)}: the leftmost pair that can merge. "
            f"Its {worth(self._record.lexicon, self.rank)} is never looked at."
        )


@dataclass(frozen=True, eq=False, repr=False)
class LeftToRight(RankMerge):
    name = "left-to-right"

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        assert self.lexicon.merges is not None
        symbols = self.lexicon.symbols(piece)
        if record:
            record.initial = symbols
        done: list[Match] = []  # no two of these can merge, so the leftmost pair is always at the end
        for token in (each for each in symbols if each[0] != GAP):
            while done and (merge := self.lexicon.merges.get((done[-1][0], token[0]))):
                left, right = done.pop(), token
                token = merge[1], left[1], right[2]
                if record:
                    record.steps.append(Leftmost(record, (token,), left[1], right[2], merge[0], left, right, None))
            done.append(token)
        return sorted(done + [each for each in symbols if each[0] == GAP], key=lambda match: match[1])


@dataclass(frozen=True, eq=False, repr=False)
class LeftToRightTokens(LeftToRight):
    name = "left-to-right-tokens"


def _change(encoder: Encoder) -> Encoder:
    if objection := RankMerge.objection(encoder.lexicon):
        raise Inapplicable(objection)
    return replace(encoder, scheme=LeftToRight(encoder.lexicon))


@lru_cache(maxsize=4)
def _without_the_list(lexicon: Lexicon) -> Lexicon:
    return replace(lexicon, merges=JoinedRanks(lexicon.ordinary, lexicon.spellings))


def _change_to_tokens(encoder: Encoder) -> Encoder:
    if not isinstance(encoder.lexicon.merges, dict) or encoder.lexicon.prefix:
        raise Inapplicable("it has no list of merges to ignore")
    return replace(encoder, scheme=LeftToRightTokens(_without_the_list(encoder.lexicon)))


BY_PAIR = Switch(
    "left-to-right",
    ("scheme",),
    _change,
    "Many common words come out in more tokens than they should, though the text decodes correctly.",
    "In each round, merge the pair of lowest rank, wherever in the piece it stands.",
    ("gpt2", " he"),
)
BY_TOKEN = Switch(
    "left-to-right-tokens",
    ("scheme",),
    _change_to_tokens,
    "Any two neighbours that spell a token are joined, from the left, so some words are cut elsewhere.",
    "Merge only the pairs in the list of merges, lowest rank first.",
    ("gpt2", "rink"),
)
