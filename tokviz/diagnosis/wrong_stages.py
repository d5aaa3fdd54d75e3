"""Ways in which ports get the other stages wrong. Each public function is a row in switches.py."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

import regex

from ..errors import Inapplicable, TokvizError
from ..formats.hf_config import with_specials_as_text
from ..formats.patterns import by_pattern, in_dialect
from ..formats.sentencepiece_model import model_proto
from ..pipeline.encoder import Encoder
from ..pipeline.normalizers import Prefix, SentencePieceNormalizer, mark_spaces
from ..pipeline.piece import Edit, Piece
from ..pipeline.quick import quick_ids
from ..pipeline.special_tokens import PostProcessor, usual_bos_and_eos
from ..pipeline.splitters import AtDelimiters, FindPieces, Pattern, Splitter, literal
from ..pipeline.stage import Rewriter, Stage
from ..schemes.lexicon import JoinedRanks, Lexicon, MergeRule
from ..schemes.scheme import Scheme, Wrapper
from ..training.subsets import Renumbered

# Special tokens, the normalizer, and the space in front.


@dataclass(frozen=True)
class ExtraSpace(Rewriter):
    name = "extra space"

    def follow(self, piece: Piece) -> Piece:
        return piece.edit([Edit(0, 0, " ")]) if piece.text else Piece(" ", [0], [0])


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


def specials_as_text(encoder: Encoder) -> Encoder:
    if not any(token.special for token in encoder.added):
        raise Inapplicable("it finds no special tokens in text")
    return with_specials_as_text(encoder)


def no_normalizer(encoder: Encoder) -> Encoder:
    kept = tuple(stage for stage in _normalizers(encoder, "precompiled_charsmap") if stage.marks_spaces)
    if kept == encoder.normalizers:
        raise Inapplicable("it has no normalizer")
    return replace(encoder, normalizers=kept)


def _check_spaces_matter(encoder: Encoder) -> None:
    if quick_ids(encoder, "a") == quick_ids(encoder, " a"):
        raise Inapplicable("a space in front makes no difference to it")


def prefix_space(encoder: Encoder) -> Encoder:
    _check_spaces_matter(encoder)
    if encoder.lexicon.space:
        raise Inapplicable("it marks spaces, and extra-space is the switch for that")
    return replace(encoder, splitters=(Prefix(" "), *encoder.splitters))


def extra_space(encoder: Encoder) -> Encoder:
    _check_spaces_matter(encoder)
    return replace(encoder, preparation=(*encoder.preparation, ExtraSpace()))


def no_prefix_space(encoder: Encoder) -> Encoder:
    normalizers = tuple(each for each in _normalizers(encoder, "add_dummy_prefix") if not isinstance(each, Prefix))
    splitters = tuple(each for each in encoder.splitters if not isinstance(each, Prefix))
    if (normalizers, splitters) == (encoder.normalizers, encoder.splitters):
        raise Inapplicable("it adds no space in front")
    return replace(encoder, normalizers=normalizers, splitters=splitters)


def no_prefix_after_special(encoder: Encoder) -> Encoder:
    prefixes = [each for each in (*encoder.normalizers, *encoder.splitters) if isinstance(each, Prefix)]
    if not encoder.added or any(prefix.positional for prefix in prefixes):
        raise Inapplicable("it adds no space after a special token")
    without = no_prefix_space(encoder)
    if any(prefix in encoder.splitters for prefix in prefixes):
        return replace(encoder, splitters=_with_prefix(encoder, positional=True))
    # Only among the splitters can a stage see where its text stands.
    prefix = prefixes[0] if prefixes else Prefix("▁", again=True)
    return replace(without, splitters=(replace(prefix, positional=True), *without.splitters))


def prefix_after_special(encoder: Encoder) -> Encoder:
    if not (encoder.added and encoder.positional):
        raise Inapplicable("it does not keep its space in front for the very start of the text")
    return replace(encoder, splitters=_with_prefix(encoder, positional=False))


def _with_prefix(encoder: Encoder, positional: bool) -> tuple[Stage, ...]:
    return tuple(
        replace(each, positional=positional) if isinstance(each, Prefix) else each for each in encoder.splitters
    )


# The split.


def no_split(encoder: Encoder) -> Encoder:
    kept = tuple(stage for stage in encoder.splitters if not isinstance(stage, Splitter) or stage.shortcut)
    return encoder if kept == encoder.splitters else replace(encoder, splitters=kept)


_ASCII = {"L": "[A-Za-z]", "Lu": "[A-Z]", "Ll": "[a-z]", "N": "[0-9]", "Nd": "[0-9]"}
_NOTHING = r"[^\x00-\x{10ffff}]"  # in every dialect; older versions of `regex` fail on [^\d\D] inside a class


@lru_cache(maxsize=100)
def _pattern(source: str, like: Pattern) -> Pattern:
    return in_dialect(source, "tokenizers" if like.dialect == "tokenizers" else "tiktoken", like.trusted)


def _edit(encoder: Encoder, edit: Callable[[Splitter], Splitter]) -> Encoder:
    splitters = tuple(
        edit(stage) if isinstance(stage, Splitter) and stage.published else stage for stage in encoder.splitters
    )
    if splitters == encoder.splitters:
        raise Inapplicable("it has no split pattern that this would change")
    return replace(encoder, splitters=splitters)


def _respelled(encoder: Encoder, name: str, spell: Callable[[str], str]) -> Encoder:
    def edit(stage: Splitter) -> Splitter:
        source = spell(stage.pattern.source)
        if source == stage.pattern.source:
            return stage
        return replace(stage, name=name, pattern=_pattern(source, stage.pattern))

    return _edit(encoder, edit)


def other_pattern(encoder: Encoder, name: str) -> Encoder:
    return _edit(encoder, lambda stage: by_pattern(name))


def slashed_pattern(encoder: Encoder) -> Encoder:
    if sum(isinstance(stage, Splitter) and stage.published for stage in encoder.splitters) > 1:
        raise Inapplicable("its split is not one pattern")

    def edit(stage: Splitter) -> Splitter:
        slashed = _pattern(f"/{stage.pattern.source}/", stage.pattern)
        return FindPieces("pattern between slashes", slashed, published=True)

    return _edit(encoder, edit)


def ascii_classes(encoder: Encoder) -> Encoder:
    spell = partial(regex.sub, r"\\p\{([LNM]\w?)\}", lambda match: _ASCII.get(match[1], _NOTHING))
    return _respelled(encoder, "pattern with ASCII letters", spell)


def _with_spaces(spaces: str, source: str) -> str:
    return source.replace(r"\s", f"[{spaces}]").replace(r"\S", f"[^{spaces}]")


def ascii_spaces(encoder: Encoder) -> Encoder:
    return _respelled(encoder, "pattern with ASCII spaces", partial(_with_spaces, r" \t-\r"))


def js_spaces(encoder: Encoder) -> Encoder:
    """JavaScript's whitespace lacks U+0085, and has U+FEFF."""
    return _respelled(encoder, "pattern with JavaScript's spaces", partial(_with_spaces, r"\t-\r\p{Z}\ufeff"))


def single_digits(encoder: Encoder) -> Encoder:
    return _respelled(encoder, "pattern with single digits", partial(regex.sub, r"(?<=\\p\{N\})\{1,\d\}\+?", ""))


def cased_contractions(encoder: Encoder) -> Encoder:
    return _respelled(encoder, "pattern with cased contractions", lambda source: source.replace("(?i:", "(?:"))


def metaspace_no_split(encoder: Encoder) -> Encoder:
    """SentencePiece's ▁ in the place of the byte table, as when a model is loaded with Llama's tokenizer class."""
    if not encoder.spelling:
        raise Inapplicable("it does not work on bytes")
    return replace(encoder, splitters=(mark_spaces("▁"),), spelling=None)


def metaspace(encoder: Encoder) -> Encoder:
    unsplit = metaspace_no_split(encoder)
    before_words = AtDelimiters("before each word", literal("▁"), "MergedWithNext")
    return replace(unsplit, splitters=(*unsplit.splitters, before_words))


# After the scheme: tokens that nobody asked for, and ids that are all off by the same amount.


@dataclass(frozen=True)
class AlwaysAdding(PostProcessor):
    always: PostProcessor = field(default_factory=PostProcessor)

    def when(self, add_special_tokens: bool) -> PostProcessor:
        asked = super().when(add_special_tokens)
        return PostProcessor(asked.before or self.always.before, asked.after or self.always.after)


def _always_add(encoder: Encoder, **side: tuple[int, ...]) -> Encoder:
    if not any(side.values()):
        raise Inapplicable("it has no such token")
    own = encoder.post_processor
    always = replace(own.when(add_special_tokens=False), **side)
    return replace(encoder, post_processor=AlwaysAdding(own.before, own.after, always))


def add_bos(encoder: Encoder) -> Encoder:
    return _always_add(encoder, before=usual_bos_and_eos(encoder.lexicon, encoder.post_processor).before)


def add_eos(encoder: Encoder) -> Encoder:
    return _always_add(encoder, after=usual_bos_and_eos(encoder.lexicon, encoder.post_processor).after)


def shift(encoder: Encoder, amount: str) -> Encoder:
    if not re.fullmatch(r"[+-]?[0-9]{1,20}", amount):
        raise TokvizError(f"shift= takes a whole number, such as shift=1 or shift=-3, not {amount!r:.60}.")
    by = int(amount)
    return replace(
        encoder,
        lexicon=_shifted_lexicon(encoder.lexicon, by),
        scheme=_shifted_scheme(encoder.scheme, by),
        added=tuple(token._replace(id=token.id + by) for token in encoder.added),
        post_processor=_shifted_post_processor(encoder.post_processor, by),
    )


def _shifted_post_processor(old: PostProcessor, by: int) -> PostProcessor:
    before, after = (tuple(id + by for id in side) for side in (old.before, old.after))
    if isinstance(old, AlwaysAdding):
        return AlwaysAdding(before, after, _shifted_post_processor(old.always, by))
    return PostProcessor(before, after)


def _shifted_scheme(old: Scheme, by: int) -> Scheme:
    new = replace(old, lexicon=_shifted_lexicon(old.lexicon, by))
    if isinstance(new, Renumbered):
        return replace(new, numbers={full: compact + by for full, compact in new.numbers.items()})
    return replace(new, inner=_shifted_scheme(new.inner, by)) if isinstance(new, Wrapper) else new


@lru_cache(maxsize=4)
def _shifted_lexicon(old: Lexicon, by: int) -> Lexicon:
    spellings = {id + by: spelling for id, spelling in old.spellings.items()}
    merges = old.merges
    if isinstance(merges, dict):
        merges = {(left + by, right + by): MergeRule(rank, id + by) for (left, right), (rank, id) in merges.items()}
    elif isinstance(merges, JoinedRanks):
        scores = merges.scores or {id: -id for id in merges.spellings}  # the ranks stay as they were
        ids = {spelling: id + by for spelling, id in merges.ids.items()}
        merges = JoinedRanks(ids, spellings, {id + by: score for id, score in scores.items()})
    return replace(
        old,
        spellings=spellings,
        ids={spelling: id + by for spelling, id in old.ids.items()},
        special=frozenset(id + by for id in old.special),
        added=frozenset(id + by for id in old.added),
        unknown=None if old.unknown is None else old.unknown + by,
        byte_tokens={byte: id + by for byte, id in old.byte_tokens.items()},
        merges=merges,
        scores={id + by: score for id, score in old.scores.items()},
    )
