"""`Tokenizer.save`: write a format, prove that it holds the tokenizer, and only then put it in place."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from ..encoder import Encoder
from ..errors import TokvizError, unknown_name
from ..pipeline.added import AddedToken
from ..pipeline.splitters import Matches
from ..schemes import RankMerge, Unigram, WordPiece
from ..schemes.ancestry import births
from ..tokenizer import Tokenizer
from . import FORMATS
from .bpe import merge_list
from .loading import read_path

WRITABLE = {name: format.write for name, format in FORMATS.items() if format.write}
_BY_ENDING = {
    **dict.fromkeys(("vocab.json", "encoder.json", "merges.txt", "vocab.bpe"), "vocab.json"),
    ".tiktoken": "tiktoken",
    ".txt": "vocab.txt",
}


def write_atomically(files: Mapping[Path, bytes]) -> None:
    """All files are written in full beside their places before any of them replaces what is there."""
    path = None
    try:
        with ExitStack() as stack:
            staged = {}
            for path, data in files.items():
                target = path.expanduser().resolve()
                if target.exists() and not target.is_file():
                    raise TokvizError(f"Could not write {path}: it is a folder or a device.")
                target.parent.mkdir(parents=True, exist_ok=True)
                folder = stack.enter_context(TemporaryDirectory(dir=target.parent, prefix=".tokviz-"))
                staged[target] = Path(folder, "new")
                staged[target].write_bytes(data)
                if target.exists():
                    shutil.copymode(target, staged[target])
            for path, temporary in staged.items():
                os.replace(temporary, path)
    except OSError as error:
        raise TokvizError(f"Could not write {path}: {error.strerror or error}.") from error


def _split(encoder: Encoder) -> list[object]:
    return [stage.pattern.for_tokenizers() if isinstance(stage, Matches) else stage for stage in encoder.splitters]


def _scheme(encoder: Encoder) -> tuple[str, int]:
    return encoder.scheme.name, getattr(encoder.scheme, "longest_word", 0)


def _added(encoder: Encoder) -> set[AddedToken]:
    """With no normalizer, it does not matter whether a token is looked for before it or after."""
    return {token._replace(normalized=token.normalized and bool(encoder.normalizers)) for token in encoder.added}


def _losses(ours: Encoder, read: Encoder) -> Iterator[str]:
    """What bears on the ids and did not survive the round trip."""
    a, b = ours.lexicon, read.lexicon
    if _scheme(ours) != _scheme(read):
        yield "scheme"
    if _added(ours) != _added(read):
        yield "special tokens"
    if ours.normalizers != read.normalizers:
        yield "normalizer"
    if _split(ours) != _split(read) or ours.spelling != read.spelling:
        yield "way of splitting text"
    if (ours.frame, ours.forced, ours.shift) != (read.frame, read.forced, read.shift):
        yield "framing"
    if a.ordinary != b.ordinary or (a.prefix, a.suffix) != (b.prefix, b.suffix):
        yield "tokens"
    if (a.unknown, a.byte_tokens, a.fuse_unknown) != (b.unknown, b.byte_tokens, b.fuse_unknown):
        yield "handling of unknown characters"
    if type(ours.scheme) is RankMerge and (a.merges != b.merges or a.whole_piece != b.whole_piece):
        # Only the merges that can ever apply matter, and the lookup only for tokens that merging misses.
        if a.whole_piece == b.whole_piece and isinstance(b.merges, dict) and merge_list(a) == merge_list(b):
            return
        mine, theirs = ([(id, *born[1:]) for id, born in births(each).items()] for each in (a, b))
        if mine != theirs:
            yield "order of merges"
        elif a.whole_piece != b.whole_piece and len(mine) < sum(len(token) > 1 for token in a.ordinary):
            yield "rule for tokens that no merge reaches"


def destination(path: str | os.PathLike[str], format: str | None) -> tuple[Path, str]:
    """The file and format that `save` would write. A folder gets the format's usual file name."""
    target = Path(path).expanduser()
    if format is not None and (format := format.removeprefix(".")) not in WRITABLE:
        raise unknown_name("format to save in", format, WRITABLE)
    format = format or next((name for end, name in _BY_ENDING.items() if target.name.endswith(end)), "tokenizer.json")
    if target.is_dir() or str(path).endswith(("/", os.sep)) or (format == "vocab.json" and not target.suffix):
        target /= "tokenizer.tiktoken" if format == "tiktoken" else format
    return target, format


def save(tok: Tokenizer, path: str | os.PathLike[str], format: str | None) -> None:
    (target, format), encoder = destination(path, format), tok._encoder
    try:
        if type(encoder.scheme) not in (RankMerge, WordPiece, Unigram):
            own = encoder.scheme.name == "unigram" and not encoder.scheme.independent
            raise TokvizError(
                "no format here has " + ("SentencePiece's arithmetic" if own else f"its own kind of {tok.scheme}")
            )
        files = WRITABLE[format](encoder, target)
        pattern = next((s.pattern.source for s in encoder.splitters if isinstance(s, Matches)), "none")
        with TemporaryDirectory() as folder:
            if format == "vocab.txt" and (config := target.with_name("tokenizer_config.json")).is_file():
                shutil.copy(config, folder)
            for file, data in files.items():
                Path(folder, file.name).write_bytes(data)
            first = Path(folder, next(iter(files)).name)
            read = read_path(first, format, pattern if FORMATS[format].takes_pattern else None)
        if loss := next(_losses(encoder, read), None):
            raise TokvizError(f"the format cannot hold its {loss}")
    except TokvizError as reason:
        raise TokvizError(f"{tok.name} cannot be saved as {format}: {str(reason).rstrip('.')}.") from None
    write_atomically(files)
