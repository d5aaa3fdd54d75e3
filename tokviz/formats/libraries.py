"""Encoders from other libraries' live objects."""

import json
from dataclasses import replace
from typing import Any

from ..core.errors import TokvizError
from ..engine.encoder import Encoder
from .beside import EXTRA, SETTINGS, about
from .configured import with_specials_as_text
from .sentencepiece_model import from_proto
from .tiktoken_ranks import from_ranks
from .tokenizer_json import from_json


def _about_object(source: Any) -> dict[str, Any]:
    roles = getattr(source, "special_tokens_map", {})
    renamed = getattr(source, "extra_special_tokens", None)  # in transformers 4, a table of further roles
    extra = renamed if isinstance(renamed, list) else roles.get(EXTRA, [])
    settings = {key: getattr(source, key, None) for key in (*SETTINGS, "chat_template")}
    return about({**{role: str(token) for role, token in roles.items()}, **settings, EXTRA: list(map(str, extra))})


def from_object(source: Any) -> tuple[Encoder, str]:
    """The encoder of a live object, and a name for it."""
    if hasattr(source, "_mergeable_ranks"):
        return from_ranks(source._mergeable_ranks, source._special_tokens, source._pat_str), source.name
    if hasattr(source, "serialized_model_proto"):
        return from_proto(source.serialized_model_proto(), {}), "sentencepiece"
    if type(source).__name__ == "CompiledTokenizer":
        raise TokvizError(
            "A compiled tokenizer does not show its stages. Give the Tokenizer that it was compiled from."
        )
    backend = getattr(source, "backend_tokenizer", source)
    if hasattr(backend, "to_str"):
        encoder = from_json(json.loads(backend.to_str()))
        encoder = replace(encoder, about={**encoder.about, **_about_object(source)})
        if getattr(source, "split_special_tokens", getattr(backend, "encode_special_tokens", False)):
            encoder = with_specials_as_text(encoder)
        return encoder, getattr(source, "name_or_path", "") or "tokenizers"
    raise TokvizError(
        f"A {type(source).__name__} is not a tokenizer that tokviz can read. Give a name, a path, a Hub id, or an "
        "object of tiktoken, tokenizers, sentencepiece or transformers (with a backend_tokenizer)."
    )
