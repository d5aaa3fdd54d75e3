"""Which of a vocabulary's tokens open a text, end one, and pad one."""

from typing import NamedTuple

from ..core.memo import once_per_object
from ..engine.encoder import Encoder
from ..engine.framing import usual_frame

# A chat model stops at the end of its turn, which need not be the token that its files call EOS.
_ENDS = (
    *("<|endoftext|>", "<|end_of_text|>", "<|im_end|>", "<|eot_id|>", "<|eom_id|>", "<end_of_turn>", "<|end|>"),
    *("<|return|>", "<|call|>", "<|END_OF_TURN_TOKEN|>", "<｜end▁of▁sentence｜>"),
)
_PADS = ("<pad>", "[PAD]", "<|pad|>", "<|padding|>", "<|finetune_right_pad_id|>")


class Markers(NamedTuple):
    bos: int | None
    ends: frozenset[int]
    pads: frozenset[int]  # with those that stand in where a vocabulary has no pad token


@once_per_object
def markers_of(encoder: Encoder) -> Markers:
    lexicon = encoder.lexicon
    ids = {lexicon.spellings[id]: id for id in lexicon.special | lexicon.added}

    def named(*names: str | None) -> frozenset[int]:
        return frozenset(ids[name] for name in names if name in ids)

    frame = encoder.framing.frame
    usual = usual_frame(lexicon, frame)
    opening = [*frame.before, *named(encoder.about.get("bos_token")), *usual.before]
    ends = named(encoder.about.get("eos_token"), *_ENDS) | set(usual.after[-1:])
    pads = named(encoder.about.get("pad_token"), *_PADS)
    # EOS often pads, but not for a model that has a pad token and closes every text with EOS.
    stand_ins = ends.difference(frame.after) if pads else ends
    if not pads and lexicon.byte_tokens and lexicon.unknown is not None:  # with byte fallback it has no other use
        pads = frozenset([lexicon.unknown])
    return Markers(opening[0] if opening else None, ends, pads | stand_ins)
