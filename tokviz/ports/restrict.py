"""A compact vocabulary for a small model: only the tokens that one corpus uses."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..analysis.counting import overall
from ..corpus import Corpus, documents
from ..labels import quote
from ..lexicon import GAP, Match
from ..record import Record
from ..tokenizer import Tokenizer
from .wrapping import Told, Wrapper

RESERVED = ("<pad>", "<s>", "</s>")


@dataclass(frozen=True, eq=False, repr=False)
class Renumbered(Wrapper):
    """Text is still cut with the full vocabulary, as merging passes through tokens that the corpus never shows."""

    numbers: Mapping[int, int]

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        full = self.inner.cut(piece)
        matches = [(self.numbers.get(id, GAP), start, end) for id, start, end in full]
        if record:
            for old, new in zip(full, matches):
                fate = "The compact one lacks it, so it is lost." if new[0] == GAP else f"Here its id is {new[0]}."
                sentence = f"The full vocabulary cuts {quote(record.name(new))} next. {fate}"
                made = (
                    [each for each in matches if each[1] == new[1]]
                    if old[0] in self.inner.lexicon.fallback_bytes
                    else [new]
                )
                record.steps.append(Told(record, made, *new[1:], sentence))
        return matches


def restrict(tok: Tokenizer, corpus: Corpus, encoding: str) -> Tokenizer:
    encoder, old = tok._encoder, tok._encoder.lexicon
    numbers = {id: RESERVED.index(old.spellings[id]) for id in old.special if old.spellings[id] in RESERVED}
    used = overall(documents(corpus, encoding), encoder, None, tok.name).keys() - numbers.keys()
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
    added = tuple(token._replace(id=numbers[token.id]) for token in encoder.added if token.id in numbers)
    scheme = Renumbered(lexicon, encoder.scheme, numbers)
    compact = replace(
        encoder, lexicon=lexicon, scheme=scheme, added=added, frame=((1,), (2,)), forced=((), ()), shift=0
    )
    return Tokenizer(compact, f"{tok.name}, restricted")
