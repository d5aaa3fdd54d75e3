"""SentencePiece's .model, and the `piece<TAB>score` listing (.vocab) that its trainer writes beside it."""

import re
from dataclasses import replace
from functools import partial
from math import isfinite
from typing import Any, NamedTuple

from ..core.errors import TokvizError
from ..core.lexicon import Lexicon
from ..core.merges import JoinedRanks
from ..engine.encoder import Encoder
from ..engine.framing import Frame, Framing
from ..pipeline.added import AddedToken
from ..pipeline.character_map import SentencePieceNormalizer
from ..pipeline.decoders import Chain, SentencePieceDecoder, byte_fallback, metaspace
from ..pipeline.normalizers import STRIP_LEFT, STRIP_RIGHT, Prefix, Replace, UnicodeForm, mark_spaces
from ..pipeline.patterns import own
from ..pipeline.splitters import between_words
from ..schemes import RankMerge
from ..schemes.unigram_float32 import Float32Unigram
from .beside import about, listed_tokens, read_config
from .configured import finished, named_alone, with_config
from .file import File, Format, check_lengths
from .json_fields import Json
from .sentencepiece_folder import as_class
from .sentencepiece_proto import model_proto
from .tokenizer_classes import class_of

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)


class ListedToken(NamedTuple):
    spelling: str
    score: float
    type: int


def _frame(merging: bool, config: Json, bos: int, eos: int) -> Frame:
    """The file does not say how its model frames text. Llama's kind takes BOS, T5's EOS, and others both."""
    opens = bos >= 0 and config.get("add_bos_token", True)
    closes = eos >= 0 and config.get("add_eos_token", not merging or bos < 0)
    return Frame((bos,) if opens else (), (eos,) if closes else ())


def _assemble(listed: list[ListedToken], merging: bool, frame: Frame) -> Encoder:
    check_lengths(len(token.spelling) for token in listed)
    of_type = {kind: [id for id, token in enumerate(listed) if token.type == kind] for kind in range(1, 7)}
    if merging and of_type[UNUSED]:
        raise TokvizError("BPE models with pieces of type UNUSED are not supported")
    spellings = {id: token.spelling for id, token in enumerate(listed)}
    # BPE never merges a user-defined symbol, so it is an added token; unigram gives it a winning score.
    added = of_type[USER_DEFINED] if merging else []
    scores = {id: listed[id].score for id in of_type[NORMAL]}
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
    return Encoder(
        lexicon,
        RankMerge(lexicon) if merging else Float32Unigram(lexicon, lowest - 10),
        added=tuple(AddedToken(id, spellings[id], special=False, normalized=True, verbatim=True) for id in added),
        splitters=between_words(ids, "▁") if "▁" in ids else (),
        framing=Framing(frame),
    )


def _parse(data: bytes) -> tuple[Any, Any]:
    """The model, and the library's processor for it."""
    from google.protobuf.message import DecodeError
    from sentencepiece import SentencePieceProcessor

    try:
        model = model_proto().FromString(data)
        if not (model.HasField("trainer_spec") and model.HasField("normalizer_spec")):
            raise DecodeError
        processor = SentencePieceProcessor(model_proto=data)
    except (DecodeError, RuntimeError, ValueError):
        raise TokvizError("it is cut off, damaged, or not a SentencePiece model") from None
    kind = model.trainer_spec.ModelType.Name(model.trainer_spec.model_type)
    if kind not in ("UNIGRAM", "BPE"):
        raise TokvizError(f"SentencePiece models of type {kind} are not supported")
    if not all(isinstance(piece.piece, str) for piece in model.pieces):  # protobuf hands over bytes that are not UTF-8
        raise TokvizError("it is damaged: a token is not UTF-8 text")
    return model, processor


def from_proto(data: bytes, config: Json) -> Encoder:
    model, processor = _parse(data)
    listed = [ListedToken(piece.piece, piece.score, piece.type) for piece in model.pieces]
    merging = model.trainer_spec.model_type == model.trainer_spec.BPE
    encoder = _assemble(listed, merging, _frame(merging, config, processor.bos_id(), processor.eos_id()))
    ends = {"bos_token": processor.bos_id(), "eos_token": processor.eos_id()}
    return replace(
        encoder,
        normalizers=(SentencePieceNormalizer(processor),),
        decoder=SentencePieceDecoder(processor),
        about={role: listed[id].spelling for role, id in ends.items() if id >= 0} | about(config),
    )


def _read_as_folder(file: File, config: Json) -> Encoder:
    if kind := class_of(config, "sentencepiece"):
        return finished(file, as_class(kind, _parse(file.data)[0], config), config)
    # The normalizer would put ▁ in front of a token, which then would be found only after a space.
    listed = {str(id): {**entry, "normalized": False} for id, entry in listed_tokens(config).items()}
    encoder = with_config(from_proto(file.data, config), {**config, "added_tokens_decoder": listed})
    return finished(file, encoder, config)


def _read_model(file: File, pattern: str | None) -> Encoder:
    """Named itself, the file follows sentencepiece. Its folder follows transformers."""
    config = read_config(file)
    if file.stands_for_folder:
        return _read_as_folder(file, config)
    return named_alone(file, from_proto(file.data, config), config, partial(_read_as_folder, file, config))


def _type_of(spelling: str, score: float) -> int:
    if spelling == "<unk>":
        return UNKNOWN
    if re.fullmatch("<0x[0-9A-F]{2}>", spelling):
        return BYTE
    return CONTROL if score == 0 and re.fullmatch(r"<.+>|\[.+\]", spelling) else NORMAL


def _listed_token(line: str) -> ListedToken | None:
    spelling, _, digits = line.rstrip(" \t").rpartition("\t")
    try:
        score = float(digits)
    except ValueError:
        return None
    return ListedToken(spelling, score, _type_of(spelling, score)) if spelling and isfinite(score) else None


def _read_listing(file: File, pattern: str | None) -> Encoder:
    """A listing has no types, normalizer or algorithm, so these are inferred or taken as the trainer's defaults."""
    listed = []
    for number, line in enumerate(file.lines, 1):
        token = _listed_token(line)
        if token is None:
            raise file.error(f"expected a piece, a tab and a score, found {line!r:.60}", number)
        listed.append(token)
    scores = [token.score for token in listed if token.type == NORMAL]
    merging = all(score.is_integer() for score in scores) and len(set(scores)) > 20  # BPE's scores count down
    ids = {token.spelling: id for id, token in enumerate(listed)}
    encoder = _assemble(listed, merging, _frame(merging, read_config(file), ids.get("<s>", -1), ids.get("</s>", -1)))
    collapse = Replace("collapse spaces", own(r"\s+"), " ")
    normalizers = (UnicodeForm("NFKC"), STRIP_LEFT, STRIP_RIGHT, collapse, mark_spaces("▁"), Prefix("▁", again=True))
    return replace(encoder, normalizers=normalizers, decoder=Chain((metaspace, byte_fallback)))


MODEL = Format(
    "sentencepiece",
    lambda file: re.match(rb"(?s)\n[\x02-\x7f]\n[\x01-\x7f].{1,127}?\x15", file.data),
    _read_model,
    file_names=("*.model",),
    preference=3,
)
LISTING = Format(
    "sentencepiece-vocab",
    lambda file: re.match(rb"\s*[^\t\n]+\t-?[0-9]", file.head),
    _read_listing,
    file_names=("*.vocab",),
    preference=6,
)
