"""SentencePiece's .model, and the `piece<TAB>score` listing (.vocab) that its trainer writes beside it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from math import isfinite
from typing import Any

from ..encoder import Encoder
from ..errors import TokvizError
from ..lexicon import JoinedRanks, Lexicon
from ..pipeline.added import AddedToken
from ..pipeline.character_map import SentencePieceNormalizer
from ..pipeline.decoders import Chain, SentencePieceDecoder, byte_fallback, metaspace
from ..pipeline.normalizers import STRIP_LEFT, STRIP_RIGHT, Prefix, Replace, UnicodeForm, mark_spaces
from ..pipeline.patterns import own
from ..pipeline.splitters import between_words
from ..schemes import RankMerge, Scheme
from ..schemes.unigram_float32 import Float32Unigram
from .file import File, Format, check_lengths

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)
Row = tuple[str, float, int]  # spelling, score, type


def _assemble(rows: list[Row], merging: bool, config: Mapping[str, Any], bos: int, eos: int) -> Encoder:
    check_lengths(len(row[0]) for row in rows)
    of_type = {kind: [id for id, row in enumerate(rows) if row[2] == kind] for kind in range(1, 7)}
    if merging and of_type[UNUSED]:
        raise TokvizError("BPE models with pieces of type UNUSED are not supported")
    spellings = {id: row[0] for id, row in enumerate(rows)}
    # BPE never merges a user-defined symbol, so it is an added token; unigram gives it a winning score.
    added = of_type[USER_DEFINED] if merging else []
    scores = {id: rows[id][1] for id in of_type[NORMAL]}
    lowest = min(scores.values(), default=0)
    if not merging:
        scores |= {id: 0.1 * (len(spellings[id].encode()) - 1) for id in of_type[USER_DEFINED]}
    ids = {spellings[id]: id for id in scores}
    lexicon = Lexicon(
        spellings,
        ids,
        special=frozenset(of_type[CONTROL] + of_type[UNKNOWN]),
        added=frozenset(added),
        space="▁",
        unknown=next(iter(of_type[UNKNOWN]), None),
        fuse_unknown=True,
        byte_tokens={int(spellings[id][3:5], 16): id for id in of_type[BYTE]},
        merges=JoinedRanks(ids, spellings, scores) if merging else None,
        scores=scores,
    )
    scheme: Scheme = RankMerge(lexicon) if merging else Float32Unigram(lexicon, lowest - 10)
    # The file does not say how its model frames text. Llama's kind takes BOS, T5's EOS, and others both.
    before = bos >= 0 and config.get("add_bos_token", True)
    after = eos >= 0 and config.get("add_eos_token", not merging or bos < 0)
    return Encoder(
        lexicon,
        scheme,
        tuple(AddedToken(id, spellings[id], special=False, normalized=True, verbatim=True) for id in added),
        splitters=between_words(ids, "▁") if "▁" in ids else (),
        frame=((bos,) if before else (), (eos,) if after else ()),
    )


def from_proto(data: bytes, config: Mapping[str, Any]) -> Encoder:
    from google.protobuf.message import DecodeError
    from sentencepiece import SentencePieceProcessor, sentencepiece_model_pb2

    try:
        model = sentencepiece_model_pb2.ModelProto.FromString(data)
        if not (model.HasField("trainer_spec") and model.HasField("normalizer_spec")):
            raise DecodeError
        processor = SentencePieceProcessor(model_proto=data)
    except (DecodeError, RuntimeError, ValueError):
        raise TokvizError("it is cut off, damaged, or not a SentencePiece model") from None
    kind = model.trainer_spec.ModelType.Name(model.trainer_spec.model_type)
    if kind not in ("UNIGRAM", "BPE"):
        raise TokvizError(f"SentencePiece models of type {kind} are not supported")
    rows = [(piece.piece, piece.score, piece.type) for piece in model.pieces]
    encoder = _assemble(rows, kind == "BPE", config, processor.bos_id(), processor.eos_id())
    return replace(encoder, normalizers=(SentencePieceNormalizer(processor),), decoder=SentencePieceDecoder(processor))


def _read_listing(file: File, pattern: str | None) -> Encoder:
    """A listing has no types, normalizer or algorithm, so these are inferred or taken as the trainer's defaults."""
    rows: list[Row] = []
    for number, line in enumerate(file.lines, 1):
        spelling, _, digits = line.rstrip(" \t").rpartition("\t")
        try:
            if not (spelling and isfinite(score := float(digits))):
                raise ValueError
        except ValueError:
            raise file.error(f"expected a piece, a tab and a score, found {line!r:.60}", number) from None
        kind = CONTROL if score == 0 and re.fullmatch(r"<.+>|\[.+\]", spelling) else NORMAL
        kind = UNKNOWN if spelling == "<unk>" else BYTE if re.fullmatch("<0x[0-9A-F]{2}>", spelling) else kind
        rows.append((spelling, score, kind))
    scores = [score for _, score, kind in rows if kind == NORMAL]
    merging = all(score.is_integer() for score in scores) and len(set(scores)) > 20  # BPE's scores count down
    ids = {row[0]: id for id, row in enumerate(rows)}
    encoder = _assemble(rows, merging, file.config, ids.get("<s>", -1), ids.get("</s>", -1))
    collapse = Replace("collapse spaces", own(r"\s+"), " ")
    normalizers = (UnicodeForm("NFKC"), STRIP_LEFT, STRIP_RIGHT, collapse, mark_spaces("▁"), Prefix("▁", again=True))
    return replace(encoder, normalizers=normalizers, decoder=Chain((metaspace, byte_fallback)))


MODEL = Format(
    "sentencepiece",
    lambda file: re.match(rb"(?s)\n[\x02-\x7f]\n[\x01-\x7f].{1,127}?\x15", file.data),
    lambda file, pattern: from_proto(file.data, file.config),
)
LISTING = Format("sentencepiece-vocab", lambda file: re.match(rb"\s*[^\t\n]+\t-?[0-9]", file.head), _read_listing)
