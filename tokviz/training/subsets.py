"""Smaller vocabularies from a finished one: restricted to what a corpus uses, or rewound to fewer merges."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from ..errors import whole_number
from ..labels import quote
from ..pipeline.encoder import Encoder
from ..pipeline.special_tokens import PostProcessor
from ..schemes.ancestry import merges_in_order
from ..schemes.lexicon import GAP, Match
from ..schemes.scheme import Record, SimpleStep, Wrapper

RESERVED = ("<pad>", "<s>", "</s>")  # ids 0, 1 and 2


@dataclass(frozen=True, eq=False, repr=False)
class Renumbered(Wrapper):
    """Text is still cut with the full vocabulary, as merging passes through tokens that the corpus never shows."""

    numbers: Mapping[int, int]  # from the full vocabulary's ids to the compact one's

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        full = self.inner.cut(piece)
        matches = [Match(self.numbers.get(id, GAP), start, end) for id, start, end in full]
        if record:
            for _, group in groupby(matches, key=lambda match: match.start):
                made = list(group)  # several, where a character fell back to its bytes
                for match in made:
                    fate = (
                        "The compact one lacks it, so it is lost." if match.id == GAP else f"Here its id is {match.id}."
                    )
                    sentence = f"The full vocabulary cuts {quote(record.name(match))} next. {fate}"
                    record.steps.append(SimpleStep(record, made, match.start, match.end, sentence))
        return matches


def restrict(encoder: Encoder, used_ids: Collection[int]) -> Encoder:
    old = encoder.lexicon
    numbers = {id: RESERVED.index(old.spellings[id]) for id in old.special if old.spellings[id] in RESERVED}
    used = set(used_ids) - numbers.keys()
    ordered = sorted(used, key=lambda id: (old.bytes_of[id], id))
    numbers |= {id: new for new, id in enumerate(ordered, len(RESERVED))}
    lexicon = replace(
        old,
        spellings=dict(enumerate([*RESERVED, *(old.spellings[id] for id in ordered)])),
        ids={token: numbers[id] for token, id in old.ids.items() if id in numbers},
        special=frozenset([0, 1, 2, *(numbers[id] for id in old.special & used)]),
        added=frozenset(numbers[id] for id in old.added & used),
        unknown=None if old.unknown is None else numbers.get(old.unknown),
        byte_tokens={byte: numbers[id] for byte, id in old.byte_tokens.items() if id in numbers},
        merges=None,
        scores={},
    )
    return replace(
        encoder,
        lexicon=lexicon,
        scheme=Renumbered(lexicon, encoder.scheme, numbers),
        added=tuple(token._replace(id=numbers[token.id]) for token in encoder.added if token.id in numbers),
        post_processor=PostProcessor(before=(1,), after=(2,)),
        in_folder=None,
    )


def rewind(encoder: Encoder, count: int) -> Encoder:
    old = encoder.lexicon
    merges = merges_in_order(old)
    count = whole_number(count, "The number of merges", 0, len(merges))
    if count == len(merges):
        return encoder
    made_early = {rule.id for _, rule in merges[:count]}
    made_later = {rule.id for _, rule in merges[count:]} - made_early - old.added
    lexicon = replace(
        old,
        spellings={id: spelling for id, spelling in old.spellings.items() if id not in made_later},
        ids={spelling: id for spelling, id in old.ids.items() if id not in made_later},
        merges={pair: rule for pair, rule in merges[:count] if made_later.isdisjoint(pair)},
        whole_piece=False,
    )
    return encoder.with_lexicon(lexicon)
