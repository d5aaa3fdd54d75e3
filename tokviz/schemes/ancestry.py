"""Which merge builds a token, for vocabularies that list their merges and for those that only rank tokens.

Whenever a token forms, nothing has merged across its edges, so inside them merging went just as it would on
that token alone. Each token therefore has one last merge, and merging its own spelling finds it.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from ..lexicon import Lexicon, Merge, Pair
from ..record import Record
from .merge_steps import MergeStep
from .rank_merge import RankMerge


class Birth(NamedTuple):
    rank: float
    left: int
    right: int


_KNOWN: WeakKeyDictionary[Lexicon, dict[int, Birth | None]] = WeakKeyDictionary()


def birth(lexicon: Lexicon, id: int) -> Birth | None:
    """The last merge of a token, if merging reaches it."""
    if lexicon not in _KNOWN:
        _KNOWN[lexicon] = {}
        if isinstance(lexicon.merges, dict) and (lexicon.prefix or lexicon.suffix):
            # A marked token cannot be merged on its own, so the list has to be believed.
            listed = {made: Birth(rank, *pair) for pair, (rank, made) in lexicon.merges.items()}
            _KNOWN[lexicon] = dict.fromkeys(lexicon.spellings) | listed
    known = _KNOWN[lexicon]
    if id not in known:
        known[id], spelling = None, lexicon.spellings[id]
        record = Record(spelling, lexicon)
        if lexicon.merges is not None and RankMerge(lexicon).merge(spelling, record) == [(id, 0, len(spelling))]:
            for last in record.steps[-1:]:
                assert isinstance(last, MergeStep)
                known[id] = Birth(last.rank, last._left[0], last._right[0])
        record.steps.clear()  # steps point back at their record; this spares the cycle collector
    return known[id]


def births(lexicon: Lexicon) -> dict[int, Birth]:
    """The last merge of every token that has one, lowest rank first."""
    found = ((born, id) for id in lexicon.ordinary.values() if (born := birth(lexicon, id)))
    return {id: born for born, id in sorted(found)}


def merges_in_order(lexicon: Lexicon) -> list[tuple[Pair, Merge]]:
    """As listed or, where tokens are only ranked, as recovered."""
    if isinstance(lexicon.merges, dict):
        return sorted(lexicon.merges.items(), key=lambda item: item[1])
    return [((born.left, born.right), (born.rank, id)) for id, born in births(lexicon).items()]
