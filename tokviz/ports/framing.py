"""Mistakes after the scheme: tokens that nobody asked for, and ids that are all off by the same amount."""

import re
from dataclasses import replace
from functools import partial

from ..encoder import Encoder
from ..errors import TokvizError
from ..switches import Inapplicable, Switch

BOS, EOS = 0, 1
_USUAL = (
    ("<s>", "[CLS]", "<bos>", "<|begin_of_text|>", "<|startoftext|>", "<|endoftext|>"),
    ("</s>", "[SEP]", "<eos>", "<|end_of_text|>", "<|endoftext|>"),
)


def frame_side(encoder: Encoder, side: int) -> tuple[int, ...]:
    """What frames a text on that side or, where nothing does, the special token that usually would."""
    specials = {encoder.lexicon.spellings[id]: id for id in encoder.lexicon.special}
    return encoder.frame[side] or tuple(specials[name] for name in _USUAL[side] if name in specials)[:1]


def _force(side: int, encoder: Encoder) -> Encoder:
    if not (ids := frame_side(encoder, side)):
        raise Inapplicable("it has no such token")
    return replace(encoder, forced=(encoder.forced[BOS], ids) if side == EOS else (ids, encoder.forced[EOS]))


def _shift(encoder: Encoder, amount: str) -> Encoder:
    if not re.fullmatch(r"[+-]?[0-9]{1,20}", amount):
        raise TokvizError(f"shift= takes a whole number, such as shift=1 or shift=-3, not {amount!r:.60}.")
    return replace(encoder, shift=int(amount))


SWITCHES = (
    Switch(
        "add-bos",
        ("opening token",),
        partial(_force, BOS),
        "Every result starts with a special token.",
        "Add BOS or [CLS] only when asked: look for an option such as add_special_tokens.",
        ("gpt2", ""),
    ),
    Switch(
        "add-eos",
        ("closing token",),
        partial(_force, EOS),
        "Every result ends with a special token.",
        "Add EOS or [SEP] only when asked: look for an option such as add_special_tokens.",
        ("gpt2", ""),
    ),
    Switch(
        "shift",
        ("numbering",),
        _shift,
        "The cuts are right, but every id is off by the same amount.",
        "Number the vocabulary from 0 as its file does, counting any header or special tokens the same way.",
        ("gpt2", "a"),
        values=("1",),
    ),
)
