"""A SentencePiece model in a model's folder. transformers takes its tokens, and builds the stages by class."""

from base64 import b64encode
from dataclasses import replace
from typing import Any

from ..core.errors import TokvizError
from ..engine.encoder import Encoder
from .beside import EXTRA, content_of
from .configured import with_asked_frame, with_config, with_frame
from .json_fields import Json, get
from .tokenizer_classes import LLAMA, T5, TokenizerClass, space_stages
from .tokenizer_json import from_json

MAX_SENTINELS = 100_000


def sentinels(count: int) -> list[str]:
    """T5's stand-ins for masked spans, in the order of their ids."""
    if not 0 <= count <= MAX_SENTINELS:
        raise TokvizError(f"'extra_ids' must lie between 0 and {MAX_SENTINELS:,}")
    return [f"<extra_id_{number}>" for number in reversed(range(count))]


def _unigram(model: Any, vocab: list[list[Any]], unknown: int, prefixed: bool) -> Encoder:
    character_map = b64encode(model.normalizer_spec.precompiled_charsmap).decode()
    marker = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always" if prefixed else "never"}
    return from_json(
        {
            "normalizer": {"type": "Precompiled", "precompiled_charsmap": character_map} if character_map else None,
            "pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "WhitespaceSplit"}, marker]},
            "decoder": marker,
            "model": {"type": "Unigram", "unk_id": unknown, "vocab": vocab},
        }
    )


def _pieces_of_type(model: Any, kind: str) -> list[str]:
    return [piece.piece for piece in model.pieces if piece.type == piece.Type.Value(kind)]


def _t5(model: Any, config: Json) -> Encoder:
    extra = sentinels(get(config, "extra_ids", int, 100))
    vocab = [[piece.piece, piece.score] for piece in model.pieces] + [[token, 0.0] for token in extra]
    named = config.get(EXTRA) or [*_pieces_of_type(model, "CONTROL"), *extra]
    encoder = with_config(_unigram(model, vocab, unknown=2, prefixed=True), {**config, EXTRA: named})
    return with_frame(encoder, None, "eos_token")


def _xlm_roberta(model: Any, config: Json) -> Encoder:
    """fairseq put four special tokens in the place of the model's three, so every other id is one higher."""

    def special(*roles: str) -> list[list[Any]]:
        return [[content_of(config[f"{role}_token"]), 0.0] for role in roles]

    pieces = [[piece.piece, piece.score] for piece in model.pieces[3:]]
    vocab = special("bos", "pad", "eos", "unk") + pieces + special("mask")
    encoder = _unigram(model, vocab, unknown=3, prefixed=get(config, "add_prefix_space", bool, True))
    named = config.get(EXTRA) or _pieces_of_type(model, "CONTROL")
    return with_frame(with_config(encoder, {**config, EXTRA: named}), "bos_token", "eos_token")


def _every_merge(ids: dict[str, int]) -> list[list[str]]:
    """Each way to join two tokens into a third, ranked by the third's id and not by its score."""
    halves = ((token[:at], token[at:]) for token in ids for at in range(1, len(token)))
    return [[left, right] for left, right in halves if left in ids and right in ids]


def _llama(model: Any, config: Json) -> Encoder:
    ids = {piece.piece: id for id, piece in enumerate(model.pieces)}
    own_tokens = [{"content": token, "special": True} for token in _pieces_of_type(model, "CONTROL")]
    own_tokens += [{"content": token} for token in _pieces_of_type(model, "USER_DEFINED")]
    encoder = from_json(
        {
            **space_stages(config),
            "model": {"type": "BPE", "vocab": ids, "merges": _every_merge(ids), "byte_fallback": True},
        }
    )
    encoder = with_config(encoder, config)
    if not config.get(EXTRA):  # a config's own list takes the place of the model's
        listed = {str(ids[token["content"]]): {**token, "normalized": False} for token in own_tokens}
        encoder = with_config(encoder, {"added_tokens_decoder": listed})
    return with_asked_frame(encoder, config)


def as_class(kind: TokenizerClass, model: Any, config: Json) -> Encoder:
    config = {**kind.roles, **config}
    if kind is LLAMA:
        return _llama(model, config)
    if missing := [role for role in kind.roles if not config[role]]:
        raise TokvizError(f"its config leaves {kind.name}Tokenizer without a {missing[0]}")
    return _t5(model, config) if kind is T5 else _xlm_roberta(model, config)


def with_t5_tokens(encoder: Encoder) -> Encoder:
    """T5's special tokens around sentencepiece's own way to encode the text between them."""
    extended = with_config(encoder, {**T5.roles, EXTRA: sentinels(100)})
    return replace(extended, about={**extended.about, EXTRA: sentinels(100)[::-1]})
