"""Calling a sound merger on one character at a time, so that no merge ever applies."""

from dataclasses import dataclass, replace

from ..encoder import Encoder
from ..labels import quote
from ..lexicon import Lexicon, Match
from ..pipeline.decoders import Decoder
from ..pipeline.patterns import own
from ..pipeline.splitters import Matches, Splitter
from ..record import Record
from ..schemes import RankMerge, Scheme
from ..switches import Inapplicable, Switch
from .wrapping import Told


@dataclass(frozen=True, eq=False, repr=False)
class PerCharacter(Scheme):
    name = "per-character"

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        lexicon, ids = self.lexicon, self.lexicon.ids
        if piece in ids:
            made = [(ids[piece], 0, len(piece))]
        elif lexicon.byte_level:
            made = lexicon.symbols(piece)
        else:
            made = lexicon.cover(piece, 0, 1)
            made *= len(piece.encode()) if made[0][0] == lexicon.unknown else 1
        if record:
            found = (
                "a token."
                if piece in ids
                else f"no token, so each byte is looked up: {quote('|'.join(map(record.name, made)))}."
            )
            sentence = (
                f"{record.quoted(0, len(piece))} is handled alone, with no neighbour to merge with. It is {found}"
            )
            record.steps.append(Told(record, made, 0, len(piece), sentence))
        return made


@dataclass(frozen=True)
class SkippingSpecials:
    decoder: Decoder

    def __call__(self, lexicon: Lexicon, ids: list[int]) -> str:
        return self.decoder(lexicon, [id for id in ids if id not in lexicon.special])


def _change(encoder: Encoder) -> Encoder:
    if objection := RankMerge.objection(encoder.lexicon):
        raise Inapplicable(objection)
    rewriters = (stage for stage in encoder.splitters if not isinstance(stage, Splitter))
    splitters = (*rewriters, Matches("each character", own("(?s).")))
    scheme, decoder = PerCharacter(encoder.lexicon), SkippingSpecials(encoder.decoder)
    return replace(encoder, added=(), splitters=splitters, scheme=scheme, decoder=decoder)


SWITCH = Switch(
    "per-character",
    ("special tokens", "split", "scheme"),
    _change,
    "There is a token for every character, or for every byte of an unknown one, and never a longer one.",
    "Hand the merger a whole piece, not one character of it.",
    ("gpt2", "in"),
)
