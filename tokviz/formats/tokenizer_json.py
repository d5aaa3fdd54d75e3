"""Hugging Face's tokenizer.json."""

import json
from dataclasses import replace
from functools import partial
from math import isfinite, ulp
from pathlib import Path
from typing import Any

from ..encoder import Encoder
from ..errors import TokvizError
from ..lexicon import Lexicon
from ..pipeline.added import AddedToken
from ..pipeline.decoders import Chain, fuse
from ..pipeline.normalizers import ByteSpelling
from ..pipeline.patterns import PATTERNS
from ..pipeline.splitters import Matches, Splitter, between_words
from ..pipeline.stage import run
from ..schemes import RankMerge, Scheme, Unigram, WordPiece
from .bpe import merge_list, numbered, pair_ranks, spellings_of
from .components import DECODERS, NORMALIZERS, POST_PROCESSORS, PRE_TOKENIZERS, Frame, Json, build, leaves
from .file import File, Format, check_lengths
from .tokenizer_json_2 import as_version_1

_FLAGS = ("special", "normalized", "lstrip", "rstrip", "single_word")


def _as_tokenizers_reads(digits: str) -> float:
    """Its parser divides the digits by a power of ten, which can be one bit off; that bit decides some ties."""
    mantissa, _, exponent = digits.lower().partition("e")
    whole, _, fraction = mantissa.partition(".")
    while fraction and abs(int(whole + fraction[:400])) >= 2**64:
        fraction = fraction[:400][:-1]
    power = int(exponent or 0) - len(fraction)
    return float(int(whole + fraction)) * float(f"1e{max(0, power)}") / float(f"1e{max(0, -power)}")


def _to_be_read_as(score: float) -> float:
    """The number to write so that tokenizers reads this score."""
    near = (score + steps * ulp(score) for steps in (0, 1, -1, 2, -2))
    return next((each for each in near if _as_tokenizers_reads(repr(each)) == score), score)


def _read(file: File, pattern: str | None) -> Encoder:
    scored = isinstance(file.json["model"].get("vocab"), list)
    return from_json(json.loads(file.text, parse_float=_as_tokenizers_reads) if scored else file.json)


def _model(model: Json) -> tuple[str, Lexicon]:
    vocab = model.get("vocab")
    implied = "Unigram" if isinstance(vocab, list) else "BPE" if "merges" in model else "WordPiece"
    kind = model.get("type", implied if implied != "WordPiece" or "max_input_chars_per_word" in model else "WordLevel")
    if kind not in ("BPE", "WordPiece", "Unigram"):
        raise TokvizError(f"the model {kind!r:.60} is not supported (known: BPE, WordPiece, Unigram)")
    if model.get("dropout"):
        raise TokvizError("BPE dropout is not supported: it makes the ids random")
    if kind == "Unigram":
        spellings = {id: spelling for id, (spelling, _) in enumerate(model["vocab"])}
        scores = {id: float(score) for id, (_, score) in enumerate(model["vocab"])}
        check_lengths(len(spelling.encode()) for spelling in spellings.values())
        if not scores or not all(map(isfinite, scores.values())) or model.get("unk_id") not in (None, *scores):
            raise TokvizError("a Unigram model needs tokens with finite scores, and an unk_id among them")
        ids = {spelling: id for id, spelling in spellings.items()}
        lexicon = Lexicon(spellings, ids, unknown=model.get("unk_id"), fuse_unknown=True, scores=scores)
    else:
        ids, prefix, unknown = (model["vocab"], model.get("continuing_subword_prefix") or "", model.get("unk_token"))
        lexicon = Lexicon(
            spellings_of(ids),
            ids,
            prefix=prefix,
            suffix=model.get("end_of_word_suffix") or "",
            unknown=ids.get(unknown),
            fuse_unknown=model.get("fuse_unk", False),
            merges=pair_ranks(model["merges"], ids, numbered, prefix) if kind == "BPE" else None,
            whole_piece=model.get("ignore_merges", False),
        )
        if kind == "WordPiece" and lexicon.unknown is None:
            raise TokvizError(f"the unknown token {unknown!r:.60} is not in the vocabulary")
    if model.get("byte_fallback"):
        byte_tokens = {byte: ids[name] for byte in range(256) if (name := f"<0x{byte:02X}>") in ids}
        lexicon = replace(lexicon, byte_tokens=byte_tokens)
    return kind, lexicon


def _added_tokens(listed: list[Json], lexicon: Lexicon) -> tuple[AddedToken, ...]:
    """tokenizers ignores the ids written here: a token keeps the model's id, or takes the next free one."""
    tokens: dict[str, AddedToken] = {}
    next_id = len(lexicon.spellings)
    for entry in listed:
        if content := entry["content"]:
            check_lengths([len(content.encode())])
            id = tokens[content].id if content in tokens else lexicon.ids.get(content, next_id)
            next_id += id == next_id
            tokens[content] = AddedToken(id, content, *(bool(entry.get(flag)) for flag in _FLAGS))
    return tuple(tokens.values())


def _space_marker(spec: Json) -> str:
    for leaf in (*leaves(spec.get("normalizer")), *leaves(spec.get("pre_tokenizer"))):
        if leaf["type"] == "Metaspace":
            return str(leaf["replacement"]).strip(" ")
        if leaf["type"] == "Replace" and leaf["content"] == "▁":
            return "▁"
    return ""


def _frame(spec: Json, lexicon: Lexicon) -> Frame:
    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()
    for outer in build(spec.get("post_processor"), "post-processor", POST_PROCESSORS):
        before, after = outer[0] + before, after + outer[1]
    if missing := [id for id in before + after if id not in lexicon.spellings]:
        raise TokvizError(f"the post-processor adds the id {missing[0]!r:.60}, which is not in the vocabulary")
    return before, after


def from_json(spec: Json) -> Encoder:
    if (version := spec.get("version", "1.0")) not in ("1.0", "2.0"):
        raise TokvizError(f"version {version!r:.60} of tokenizer.json is not supported")
    if version == "2.0":
        spec = as_version_1(spec)
    normalizers = build(spec.get("normalizer"), "normalizer", NORMALIZERS)
    splitters = build(spec.get("pre_tokenizer"), "pre-tokenizer", PRE_TOKENIZERS)
    links = build(spec.get("decoder"), "decoder", DECODERS) if spec.get("decoder") else (partial(fuse, separator=" "),)
    kind, lexicon = _model(spec["model"])
    added = _added_tokens(spec.get("added_tokens") or [], lexicon)
    # tokenizers decodes an added token in the form in which it looks for it.
    shown = {t.id: "".join(run(normalizers, t.content)) or t.content if t.normalized else t.content for t in added}
    spellings, special = lexicon.spellings | shown, {token.content for token in added if token.special}
    lexicon = replace(
        lexicon,
        spellings=spellings,
        special=frozenset(id for id, spelling in spellings.items() if spelling in special),
        added=frozenset(token.id for token in added),
        byte_level=ByteSpelling() in splitters,
        space=_space_marker(spec),
    )
    scheme: Scheme = RankMerge(lexicon) if kind == "BPE" else Unigram(lexicon)
    if kind == "WordPiece":
        scheme = WordPiece(lexicon, int(spec["model"].get("max_input_chars_per_word", 100)))
    spelling = ByteSpelling() if splitters[-1:] == (ByteSpelling(),) else None
    splitters = splitters[:-1] if spelling else splitters
    plain = not (lexicon.whole_piece or lexicon.prefix or lexicon.suffix or lexicon.byte_level)
    uncut = not any(isinstance(stage, Splitter) for stage in splitters)
    if kind == "BPE" and plain and uncut and lexicon.unknown is not None and lexicon.space == "▁" in lexicon.ids:
        splitters += between_words(lexicon.ids, "▁")
    components = {key: spec.get(key) for key in ("normalizer", "pre_tokenizer", "post_processor", "decoder")}
    frame = _frame(spec, lexicon)
    return Encoder(lexicon, scheme, added, normalizers, splitters, spelling, frame, Chain(links), components=components)


def _plain_components(encoder: Encoder) -> dict[str, Any]:
    """For a tokenizer that came from elsewhere: at most a split pattern, the byte table and a frame."""
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
    parts: list[Json] = []
    for pattern in (stage.pattern for stage in encoder.splitters if isinstance(stage, Matches)):
        if pattern.source == PATTERNS["gpt2"] and encoder.spelling:
            byte_level["use_regex"] = True
        else:
            covers = pattern.source in PATTERNS.values()
            how = {"behavior": "Isolated" if covers else "Removed", "invert": not covers}
            parts.append({"type": "Split", "pattern": {"Regex": pattern.for_tokenizers()}, **how})
    parts += [byte_level] * bool(encoder.spelling)
    return {
        "normalizer": None,
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": parts} if parts[1:] else next(iter(parts), None),
        "post_processor": template(encoder.frame, encoder.lexicon.spellings),
        "decoder": byte_level if encoder.spelling else {"type": "Fuse"},
    }


def template(frame: Frame, spellings: dict[int, str]) -> Json | None:
    before, after = ([{"SpecialToken": {"id": spellings[id], "type_id": 0}} for id in side] for side in frame)
    a, b = ({"Sequence": {"id": name, "type_id": number}} for number, name in enumerate("AB"))
    tokens = {spellings[id]: {"id": spellings[id], "ids": [id], "tokens": [spellings[id]]} for id in sum(frame, ())}
    layout = {"single": [*before, a, *after], "pair": [*before, a, *after, b, *after]}
    return {"type": "TemplateProcessing", **layout, "special_tokens": tokens} if tokens else None


def _model_json(encoder: Encoder) -> Json:
    lexicon, scheme = encoder.lexicon, encoder.scheme
    fallback = {"byte_fallback": bool(lexicon.byte_tokens)}
    if type(scheme) is Unigram:
        vocab = [[lexicon.spellings[id], _to_be_read_as(score)] for id, score in sorted(lexicon.scores.items())]
        return {"type": "Unigram", "unk_id": lexicon.unknown, "vocab": vocab, **fallback}
    # Another format's special tokens keep their ids only if the model lists them.
    listed = lexicon.ids | ({} if encoder.components else {token.content: token.id for token in encoder.added})
    common = {
        "unk_token": None if lexicon.unknown is None else lexicon.spellings[lexicon.unknown],
        "continuing_subword_prefix": lexicon.prefix,
        "vocab": dict(sorted(listed.items(), key=lambda item: item[1])),
    }
    if isinstance(scheme, WordPiece):
        return {"type": "WordPiece", "max_input_chars_per_word": scheme.longest_word, **common}
    options = {"end_of_word_suffix": lexicon.suffix, "fuse_unk": lexicon.fuse_unknown, **fallback}
    return {"type": "BPE", **options, "ignore_merges": lexicon.whole_piece, **common, "merges": merge_list(lexicon)}


def _write(encoder: Encoder, path: Path) -> dict[Path, bytes]:
    spec = {
        "version": "1.0",
        "added_tokens": [
            {"id": token.id, "content": token.content, **{flag: getattr(token, flag) for flag in _FLAGS}}
            for token in sorted(encoder.added)
        ],
        **(encoder.components or _plain_components(encoder)),
        "model": _model_json(encoder),
    }
    return {path: json.dumps(spec, ensure_ascii=False, indent=1).encode()}


FORMAT = Format("tokenizer.json", lambda file: isinstance(file.keys.get("model"), dict), _read, _write)
