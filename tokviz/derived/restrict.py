"""A compact vocabulary for a small model: only the tokens that one corpus uses."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from ..core.labels import quote
from ..core.match import GAP, Match
from ..core.record import Record, Told
from ..engine.encoder import Encoder
from ..engine.framing import Frame, Framing
from ..schemes.wrapper import Wrapper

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
                    record.steps.append(Told(record, made, match.start, match.end, sentence))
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
        framing=Framing(Frame(before=(1,), after=(2,))),
        in_folder=None,
    )
