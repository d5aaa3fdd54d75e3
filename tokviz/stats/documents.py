"""A corpus as named documents, and documents as chunks whose cuts change no token."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import TokvizError, checked_path, could_be_a_path, warn
from .boundaries import Cut
from .datasets import Chunk, Dataset, codec, files_of, is_dataframe
from .rows import Columns, kind_of, not_text

TextSource = str | os.PathLike[str] | Dataset
Corpus = TextSource | Iterable[TextSource] | Mapping[str, TextSource | Iterable[TextSource]]
_GLOB = re.compile(r"\*[^/\s]*\.\w+$|/\*+$")

BLOCK = 2**13  # small, so that most chunks of mostly ASCII text can take the quicker ASCII split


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

    def chunks(self, cut: Cut) -> Iterator[Chunk]:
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

    def chunks(self, cut: Cut) -> Iterator[Chunk]:
        if not self.parts:
            yield self.name, "", False
        for part in self.parts:
            grouped = isinstance(part, Dataset) and part.columns.by is not None
            for group, text, begins in part.chunks(cut):
                yield f"{self.name}/{group}" if grouped else self.name, text, begins


Source = Document | Dataset | Pool


def has_rows(sources: Iterable[Source]) -> bool:
    return any(has_rows(each.parts) if isinstance(each, Pool) else isinstance(each, Dataset) for each in sources)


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
    if is_dataframe(source):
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
    if isinstance(corpus, Iterable) and not isinstance(corpus, str | bytes | Mapping) and not is_dataframe(corpus):
        return [part for number, each in enumerate(corpus, 1) for part in _expand(each, number, encoding)]
    return _expand(corpus, 1, encoding)


def documents(corpus: Corpus, encoding: str = "utf-8") -> Sequence[Source]:
    codec(encoding)
    if isinstance(corpus, Mapping):
        return [Pool(str(name), _expand_all(parts, encoding)) for name, parts in corpus.items()]
    return _expand_all(corpus, encoding)
