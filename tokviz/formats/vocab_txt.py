"""WordPiece's vocab.txt: a token on each line, whose number is its id. The rest is BERT's."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..encoder import Encoder
from ..errors import TokvizError
from ..pipeline.normalizers import LOWERCASE
from .file import File, Format
from .tokenizer_json import from_json, template

_ROLES = ("pad", "unk", "cls", "sep", "mask")


def _content(token: Any) -> str:
    return str(token["content"] if isinstance(token, dict) else token)


def bert_like(tokens: Iterable[str], config: Mapping[str, Any], split: Mapping[str, Any] | None = None) -> Encoder:
    spellings = dict(enumerate(tokens))
    ids = {token: id for id, token in spellings.items()}
    names = {role: _content(config.get(f"{role}_token") or f"[{role.upper()}]") for role in _ROLES}
    specials = [*names.values(), *map(_content, config.get("additional_special_tokens") or ())]
    listed = [entry for _, entry in sorted((int(id), e) for id, e in config.get("added_tokens_decoder", {}).items())]
    # An uncased vocabulary has no capitals outside its bracketed tokens.
    cased = any(re.search("[A-Z]", token) for token in ids if not re.fullmatch(r"\[.+\]|<.+>", token))
    framed = names["cls"] in ids and names["sep"] in ids
    encoder = from_json(
        {
            "added_tokens": [*({"content": token, "special": True} for token in specials if token in ids), *listed],
            "normalizer": {
                "type": "BertNormalizer",
                "clean_text": True,
                "handle_chinese_chars": config.get("tokenize_chinese_chars", True),
                "strip_accents": config.get("strip_accents"),
                "lowercase": config.get("do_lower_case", not cased),
            },
            "pre_tokenizer": split or {"type": "BertPreTokenizer"},
            "post_processor": template(((ids[names["cls"]],), (ids[names["sep"]],)), spellings) if framed else None,
            "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
            "model": {"type": "WordPiece", "unk_token": names["unk"], "continuing_subword_prefix": "##", "vocab": ids},
        }
    )
    if len(ids) < len(spellings):  # a repeated token takes its last line, and the earlier id still decodes
        lexicon = replace(encoder.lexicon, spellings=spellings | encoder.lexicon.spellings)
        encoder = replace(encoder, lexicon=lexicon, scheme=replace(encoder.scheme, lexicon=lexicon))
    return encoder


def _read(file: File, pattern: str | None) -> Encoder:
    tokens = [line.rstrip(" \t") for line in file.lines]
    for number, token in enumerate(tokens, 1):
        if (number == 1 and not token) or "\t" in token or (number == 1 and " " in token):
            raise file.error(f"expected one token, whose line gives its id, found {token!r:.60}", number)
    return bert_like(tokens, file.config)


def _write(encoder: Encoder, path: Path) -> dict[Path, bytes]:
    spellings = encoder.lexicon.spellings
    if encoder.scheme.name != "wordpiece":
        raise TokvizError(f"that format is WordPiece's, and its scheme is {encoder.scheme.name}")
    if max(spellings) >= len(spellings) or any(re.search("[\t\r\n]", token) for token in spellings.values()):
        raise TokvizError("its ids have holes or its tokens have line ends, and the format goes by line numbers")
    files = {path: "".join(spellings[id] + "\n" for id in range(len(spellings))).encode()}
    # What the entries do not show goes into a tokenizer_config.json, but never over one that is there.
    if not (config := path.with_name("tokenizer_config.json")).exists():
        specials = [token.content for token in encoder.added if token.content.strip("[]").lower() not in _ROLES]
        options = {"do_lower_case": LOWERCASE in encoder.normalizers, "additional_special_tokens": specials}
        files[config] = json.dumps(options, ensure_ascii=False).encode()
    return files


FORMAT = Format(
    "vocab.txt",
    lambda file: file.path.name.endswith("vocab.txt") or re.search(rb"(?m)^(\xef\xbb\xbf)?\[UNK\]\s*$", file.data),
    _read,
    _write,
)
