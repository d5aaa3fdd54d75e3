"""Which merge builds a token, for vocabularies that list their merges and for those that only rank tokens.

Whenever a token forms, nothing has merged across its edges, so inside them merging went just as it would on
that token alone. Each token therefore has one last merge, and merging its own spelling finds it.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from ..lexicon import Lexicon
from ..record import Record
from .merge_steps import MergeStep
from .rank_merge import RankMerge


class Birth(NamedTuple):
    rank: float
    left: int
    right: int


_BIRTHS: WeakKeyDictionary[Lexicon, dict[int, Birth]] = WeakKeyDictionary()


def births(lexicon: Lexicon) -> dict[int, Birth]:
    """The last merge of each token that merging reaches, lowest rank first."""
    if lexicon not in _BIRTHS:
        found: dict[int, Birth] = {}
        if isinstance(lexicon.merges, dict) and (lexicon.prefix or lexicon.suffix):
            # A marked token cannot be merged on its own, so the list has to be believed.
            found = {id: Birth(rank, *pair) for pair, (rank, id) in lexicon.merges.items()}
        elif lexicon.merges is not None:
            scheme = RankMerge(lexicon)
            for spelling, id in lexicon.ordinary.items():
                record = Record(spelling, lexicon)
                if scheme.merge(spelling, record) == [(id, 0, len(spelling))] and record.steps:
                    last = record.steps.pop()
                    assert isinstance(last, MergeStep)
                    found[id] = Birth(last.rank, last._left[0], last._right[0])
                record.steps.clear()  # steps point back at their record; this spares the cycle collector
        _BIRTHS[lexicon] = dict(sorted(found.items(), key=lambda item: item[1]))
    return _BIRTHS[lexicon]
