"""A corpus as named documents, and documents as chunks whose cuts change no token."""

import codecs
import glob
import inspect
import os
import re
import stat
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import regex

from ..caching import once_per_object
from ..errors import TokvizError, checked_path, could_be_a_path
from ..files import check_input
from ..pipeline.encoder import Encoder
from ..pipeline.normalizers import UnicodeForm
from ..pipeline.splitters import AT_WHITESPACE, PATTERNS, FindPieces
from .datasets import Columns, Dataset, Passage, is_frame, kind_of, not_text

# MERGED: Warnings about a corpus, which point at the user's own line however deep they arise.


def warn(message: str) -> None:
    level = 1
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("tokviz."):
        frame = frame.f_back
        level += 1
    warnings.warn(message, stacklevel=level)


# MERGED: Where a file may be cut for streaming, and its parts encoded apart, without changing a token.
#
# A pattern finds these places, for the stages that are known to respect them. engine/seams.py finds such places for any
# stages, by running them, which is too slow for a corpus.

Cut = regex.Pattern[str] | None  # it finds the last place in a text; None if the text must stay whole

# Under the well-known patterns a piece always ends before a space that follows a non-space, and after a lone
# newline (but o200k lets slashes follow one). Not before that newline: cl100k joins it to a full stop.
LAST_CUT = regex.compile(r"(?r)(?<=\S)(?= )|(?<=\S\n)(?=[^\s/])")
# Where only whitespace parts two pieces, one always ends before a line end.
_BEFORE_LINE_END = regex.compile(rf"(?r){LAST_CUT.pattern.removeprefix('(?r)')}|(?<=\S)(?=[\r\n])")
# cl100k and o200k join a line end to the 。 before it. But under them and GPT-2, a piece ends between a letter or digit
# and either of those. NFC turns a few letters into a letter and a mark, and those are left out.
_AFTER_WORD = regex.compile(
    rf"(?r){LAST_CUT.pattern.removeprefix('(?r)')}"
    r"|(?<=[\p{L}\p{N}])(?<=\p{NFC_QC=Y})(?=[\r\n]|(?![\x00-\x7f])\p{Po})"
)


@once_per_object
def may_cut(encoder: Encoder) -> bool:
    """Whether its stages respect the places of LAST_CUT. Where that is not certain, the answer is no."""
    if encoder.positional or not encoder.scheme.independent or not encoder.splitters:
        return False
    if not all(stage.local for stage in encoder.preparation):
        return False
    if any(token.lstrip or token.rstrip or regex.search(r"\s", token.content) for token in encoder.added):
        return False
    first = encoder.splitters[0]
    if first == AT_WHITESPACE:
        return all(stage.local for stage in encoder.normalizers)
    well_known = isinstance(first, FindPieces) and first.pattern.well_known
    return well_known and all(stage == UnicodeForm("NFC") for stage in encoder.normalizers)


def _cut_for(encoder: Encoder) -> Cut:
    if not may_cut(encoder):
        return None
    first = encoder.splitters[0]
    if not isinstance(first, FindPieces):
        return LAST_CUT
    if first == AT_WHITESPACE or first.pattern.source == PATTERNS["whitespace"]:
        cut = _BEFORE_LINE_END
    else:
        cut = _AFTER_WORD if first.pattern.well_known else LAST_CUT
    return LAST_CUT if any(cut.search(f"a{token.content}") for token in encoder.added) else cut


def common_cut(encoders: Sequence[Encoder]) -> Cut:
    """The places that change no token under any of these encoders."""
    cuts = set(map(_cut_for, encoders))
    if len(cuts) == 1:
        return cuts.pop()
    return None if None in cuts else LAST_CUT


TextSource = str | os.PathLike[str] | Dataset
Corpus = TextSource | Iterable[TextSource] | Mapping[str, TextSource | Iterable[TextSource]]
_GLOB = re.compile(r"\*[^/\s]*\.\w+$|/\*+$")

BLOCK = 2**13  # small, so that most chunks of mostly ASCII text can take the quicker ASCII split


def codec(encoding: str) -> str:
    """The codec to read with: UTF-8 drops a byte order mark."""
    try:
        "".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise TokvizError(f"There is no text encoding {encoding!r:.60}.") from None
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


class Document(NamedTuple):
    name: str
    source: str | Path
    encoding: str = "utf-8"

    @property
    def size(self) -> int:
        return len(self.source) if isinstance(self.source, str) else self.source.stat().st_size

    def blocks(self) -> Iterator[str]:
        if isinstance(self.source, str):
            yield from (self.source[at : at + BLOCK] for at in range(0, len(self.source), BLOCK))
            return
        try:
            with self.source.open(encoding=codec(self.encoding), newline="") as stream:
                while block := stream.read(BLOCK):
                    if "\0" in block:
                        raise UnicodeError
                    yield block
        except UnicodeError:
            raise not_text(str(self.source), self.encoding) from None
        except OSError as error:
            raise TokvizError(f"{self.source}: {error.strerror}.") from None

    def passages(self, cut: Cut) -> Iterator[Passage]:
        if isinstance(self.source, str) and (cut is None or len(self.source) <= BLOCK):
            yield self.name, self.source, True
            return
        held: list[str] = []
        begins = True
        for block in self.blocks():
            if held and cut and (found := cut.search(block)):
                yield self.name, "".join([*held, block[: found.start()]]), begins
                held = []
                begins = False
                block = block[found.start() :]
            held.append(block)
        yield self.name, "".join(held), begins


class Pool(NamedTuple):
    """Several texts that are counted together, though each is encoded alone."""

    name: str
    parts: Sequence[Document | Dataset]

    @property
    def size(self) -> int:
        return sum(part.size for part in self.parts)

    def passages(self, cut: Cut) -> Iterator[Passage]:
        if not self.parts:
            yield self.name, "", False
        for part in self.parts:
            grouped = isinstance(part, Dataset) and part.columns.by is not None
            for group, text, begins in part.passages(cut):
                yield f"{self.name}/{group}" if grouped else self.name, text, begins


Source = Document | Dataset | Pool


def has_rows(sources: Iterable[Source]) -> bool:
    return any(has_rows(each.parts) if isinstance(each, Pool) else isinstance(each, Dataset) for each in sources)


def _files_in(folder: Path) -> list[Path]:
    def fail(error: OSError) -> None:
        raise TokvizError(f"{error.filename}: {error.strerror}.")

    found: list[Path] = []
    seen: set[str] = set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        if os.path.realpath(parent) in seen:  # a link led back up
            folders.clear()
            continue
        seen.add(os.path.realpath(parent))
        folders[:] = [name for name in sorted(folders) if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    if not found:
        raise TokvizError(f"{folder} holds no files, hidden ones aside.")
    return sorted(found)


def files_of(root: Path) -> list[Path]:
    """A file, or all those under a folder."""
    paths = _files_in(root) if os.path.isdir(root) else [root]
    for path in paths:
        check_input(path)
        try:
            mode = path.stat().st_mode
        except OSError as error:
            raise TokvizError(f"{path}: {error.strerror}.") from None
        if path != root and not stat.S_ISREG(mode):
            raise TokvizError(f"{path} is not an ordinary file.")
    return paths


def _warn_if_a_name(text: str) -> None:
    if len(text) > 1000 or "\n" in text or not re.search(r"\w", text) or not could_be_a_path(text):
        return
    name = os.path.expanduser(text)
    if os.path.exists(name):
        way = f"Path({text!r})"
    elif _GLOB.search(name) and next(glob.iglob(name, recursive=True), None):
        way = f"[Path(name) for name in glob.glob({name!r}, recursive=True)]"
    else:
        return
    if kind_of(Path(name)):
        way = f"tokviz.read_corpus({text!r})"
    warn(f"{text!r} is taken as text. To read what it names, pass {way}.")


def _expand(source: object, number: int, encoding: str) -> list[Document | Dataset]:
    if isinstance(source, str):
        _warn_if_a_name(source)
        return [Document(f"text {number}", source)]
    if isinstance(source, os.PathLike):
        paths = files_of(checked_path(source))
        if data_file := next(filter(kind_of, paths), None):
            warn(
                f"{data_file} is read as plain text, syntax and all. To measure the texts in it, use "
                "tokviz.read_corpus(…), or --column on the command line."
            )
        return [Document(str(path), path, encoding) for path in paths]
    if isinstance(source, Dataset):
        return [source]
    if is_frame(source):
        return [Dataset("rows", Columns(None, None), records=source)]
    if isinstance(source, Mapping):
        raise TokvizError('For records such as {"text": "…"}, pass tokviz.read_corpus(records) as the corpus.')
    if isinstance(source, list | tuple):
        raise TokvizError(
            f"Item {number} of the corpus is itself a {type(source).__name__}, {source!r:.40}, and not a text. "
            "If the corpus comes in batches, pass itertools.chain.from_iterable(batches)."
        )
    raise TokvizError(
        "A corpus is a str, a Path, a DataFrame, what read_corpus returns, or a list or dict of them, "
        f"not {type(source).__name__}."
    )


def _expand_all(corpus: object, encoding: str) -> list[Document | Dataset]:
    if isinstance(corpus, Iterable) and not isinstance(corpus, str | bytes | Mapping) and not is_frame(corpus):
        return [part for number, each in enumerate(corpus, 1) for part in _expand(each, number, encoding)]
    return _expand(corpus, 1, encoding)


def documents(corpus: Corpus, encoding: str = "utf-8") -> Sequence[Source]:
    codec(encoding)
    if isinstance(corpus, Mapping):
        return [Pool(str(name), _expand_all(parts, encoding)) for name, parts in corpus.items()]
    return _expand_all(corpus, encoding)
