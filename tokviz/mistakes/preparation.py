"""Mistakes before the split: special tokens, the normalizer, and the space in front."""

from dataclasses import dataclass, replace
from functools import lru_cache

from ..engine.encoder import Encoder
from ..engine.quick import quick_ids
from ..engine.switches import Inapplicable, Switch
from ..formats.configured import with_specials_as_text
from ..formats.sentencepiece_proto import model_proto
from ..pipeline.character_map import SentencePieceNormalizer
from ..pipeline.normalizers import Prefix
from ..pipeline.span import Edit, Span
from ..pipeline.stage import Rewriter, Stage


@dataclass(frozen=True)
class ExtraSpace(Rewriter):
    name = "extra space"

    def follow(self, span: Span) -> Span:
        return span.edit([Edit(0, 0, " ")]) if span.text else Span(" ", [0], [0])


@lru_cache(maxsize=16)
def _without(stage: SentencePieceNormalizer, option: str) -> SentencePieceNormalizer:
    """The library's normalizer with one option turned off, or the same one if it was off."""
    from sentencepiece import SentencePieceProcessor

    model = model_proto().FromString(stage.processor.serialized_model_proto())
    value = getattr(model.normalizer_spec, option)
    if not value:
        return stage
    setattr(model.normalizer_spec, option, type(value)())  # False, or no bytes
    return SentencePieceNormalizer(SentencePieceProcessor(model_proto=model.SerializeToString()))


def _normalizers(encoder: Encoder, option: str) -> list[Rewriter]:
    return [
        _without(each, option) if isinstance(each, SentencePieceNormalizer) else each for each in encoder.normalizers
    ]


def _specials_as_text(encoder: Encoder) -> Encoder:
    if not any(token.special for token in encoder.added):
        raise Inapplicable("it finds no special tokens in text")
    return with_specials_as_text(encoder)


def _no_normalizer(encoder: Encoder) -> Encoder:
    kept = tuple(stage for stage in _normalizers(encoder, "precompiled_charsmap") if stage.marks_spaces)
    if kept == encoder.normalizers:
        raise Inapplicable("it has no normalizer")
    return replace(encoder, normalizers=kept)


def _check_spaces_matter(encoder: Encoder) -> None:
    if quick_ids(encoder, "a") == quick_ids(encoder, " a"):
        raise Inapplicable("a space in front makes no difference to it")


def _prefix_space(encoder: Encoder) -> Encoder:
    _check_spaces_matter(encoder)
    if encoder.lexicon.space:
        raise Inapplicable("it marks spaces, and extra-space is the switch for that")
    return replace(encoder, splitters=(Prefix(" "), *encoder.splitters))


def _extra_space(encoder: Encoder) -> Encoder:
    _check_spaces_matter(encoder)
    return replace(encoder, preparation=(*encoder.preparation, ExtraSpace()))


def _no_prefix_space(encoder: Encoder) -> Encoder:
    normalizers = tuple(each for each in _normalizers(encoder, "add_dummy_prefix") if not isinstance(each, Prefix))
    splitters = tuple(each for each in encoder.splitters if not isinstance(each, Prefix))
    if (normalizers, splitters) == (encoder.normalizers, encoder.splitters):
        raise Inapplicable("it adds no space in front")
    return replace(encoder, normalizers=normalizers, splitters=splitters)


def _no_prefix_after_special(encoder: Encoder) -> Encoder:
    prefixes = [each for each in (*encoder.normalizers, *encoder.splitters) if isinstance(each, Prefix)]
    if not encoder.added or any(prefix.positional for prefix in prefixes):
        raise Inapplicable("it adds no space after a special token")
    without = _no_prefix_space(encoder)
    if any(prefix in encoder.splitters for prefix in prefixes):
        return replace(encoder, splitters=_with_prefix(encoder, positional=True))
    # Only among the splitters can a stage see where its text stands.
    prefix = prefixes[0] if prefixes else Prefix("▁", again=True)
    return replace(without, splitters=(replace(prefix, positional=True), *without.splitters))


def _prefix_after_special(encoder: Encoder) -> Encoder:
    if not (encoder.added and encoder.positional):
        raise Inapplicable("it does not keep its space in front for the very start of the text")
    return replace(encoder, splitters=_with_prefix(encoder, positional=False))


def _with_prefix(encoder: Encoder, positional: bool) -> tuple[Stage, ...]:
    return tuple(
        replace(each, positional=positional) if isinstance(each, Prefix) else each for each in encoder.splitters
    )


def _toy(prepend_scheme: str) -> dict[str, object]:
    return {
        "added_tokens": [{"content": "</s>", "special": True}],
        "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": prepend_scheme},
        "model": {"type": "BPE", "vocab": {"▁": 0, "a": 1}, "merges": []},
    }


PREPARATION_SWITCHES = (
    Switch(
        "specials-as-text",
        ("special tokens",),
        _specials_as_text,
        "A special token's text comes out as several ordinary tokens.",
        "Cut special tokens out of the text first, and give each its own id.",
        ("gpt2", "<|endoftext|>"),
    ),
    Switch(
        "no-normalizer",
        ("normalizer",),
        _no_normalizer,
        "Plain lower-case ASCII is right, but capitals, accents or wide characters are unknown or different.",
        "Run the model's normalizer before splitting.",
        ("bert", "A"),
    ),
    Switch(
        "prefix-space",
        ("prefix",),
        _prefix_space,
        "The first word gets the token it would have after a space.",
        "Turn add_prefix_space off.",
        ("gpt2", "a"),
    ),
    Switch(
        "extra-space",
        ("prefix",),
        _extra_space,
        "Every text starts with one more space than it has.",
        "Do not put a space in front of the text.",
        ("gpt2", " "),
    ),
    Switch(
        "no-prefix-space",
        ("prefix",),
        _no_prefix_space,
        "The first word gets the tokens of a word's middle.",
        "Put the ▁ marker or a space in front of the text, as the model was trained with.",
        ("t5", "e"),
    ),
    Switch(
        "no-prefix-after-special",
        ("prefix after special tokens",),
        _no_prefix_after_special,
        "The word after a special token gets the tokens of a word's middle.",
        'Put the space in front of the text after each special token too: legacy=True, or prepend_scheme="always".',
        (_toy("always"), "</s>a"),
    ),
    Switch(
        "prefix-after-special",
        ("prefix after special tokens",),
        _prefix_after_special,
        "A space appears after every special token.",
        'Put the space only at the very start of the text: legacy=False, or prepend_scheme="first".',
        (_toy("first"), "</s>a"),
    ),
)
