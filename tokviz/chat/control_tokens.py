"""Special tokens in a chat: found where the template wrote them and, if asked, read as text where someone else did."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..core.memo import once_per_object
from ..engine.encoder import Encoder
from ..pipeline.added import AddedToken
from ..pipeline.normalizers import Prefix
from ..pipeline.span import Range, Span

OPEN, CLOSE = "\ufdd0\ufdd1"  # noncharacters, which Unicode keeps for a program's own use
MARKER = re.compile(f"[{OPEN}{CLOSE}]")


@once_per_object
def chat_encoder(encoder: Encoder) -> Encoder:
    """sentencepiece and mistral-common find no special token in text, and a template can only write them as text."""
    if encoder.in_folder:
        encoder = encoder.in_folder()
    lexicon = encoder.lexicon
    unsought = tuple(AddedToken(id, lexicon.spellings[id]) for id in sorted(lexicon.special - lexicon.added))
    return replace(encoder, added=encoder.added + unsought) if unsought else encoder


def control_tokens(encoder: Encoder, template: str) -> re.Pattern[str]:
    """As in transformers: the special tokens, and the added ones that the config lists or else the template holds."""
    listed = encoder.about.get("chat_control_tokens", template)
    visible = (token for token in encoder.added if token.special or not token.content.isspace())
    found = [token.content for token in visible if token.special or token.content in listed]
    return re.compile("|".join(map(re.escape, sorted(found, key=len, reverse=True))) or "(?!)")


def with_markers(value: Any, tokens: re.Pattern[str]) -> Any:
    """A copy of plain data with markers around each of these tokens, for the template to pass on."""
    if isinstance(value, str):
        return tokens.sub(rf"{OPEN}\g<0>{CLOSE}", MARKER.sub("", value))
    if isinstance(value, dict):
        return {key: with_markers(item, tokens) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [with_markers(item, tokens) for item in value]
    return value


def without_prefix(encoder: Encoder) -> Encoder:
    normalizers = tuple(stage for stage in encoder.normalizers if not isinstance(stage, Prefix))
    splitters = tuple(stage for stage in encoder.splitters if not isinstance(stage, Prefix))
    return replace(encoder, normalizers=normalizers, splitters=splitters)


def sanitized_parts(encoder: Encoder, text: str, markers: Sequence[tuple[int, str]]) -> Iterator[tuple[Encoder, Range]]:
    """The text cut at each marker's place, with the encoder for each part. A part that goes on gets no prefix space."""
    going_on = without_prefix(encoder)
    as_text = replace(going_on, added=())
    yield encoder, (0, markers[0][0])
    for (start, before), (end, after) in zip(markers, [*markers[1:], (len(text), "")]):
        if (before, after) == (OPEN, CLOSE):
            yield as_text, (start, end)
        else:
            found = encoder.find_added(Span.of(text).cut(start, end), specials_as_text=False)
            special = next((part.span.start for part in found if part.id is not None), end)
            yield going_on, (start, special)
            yield encoder, (special, end)
