"""`load`: from a name, a path, a Hub id or another library's object to a tokenizer."""

import json
import os
import re
from functools import cache
from pathlib import Path
from typing import Any

from ..corpus import data_folder
from ..encoder import Encoder
from ..errors import TokvizError, unknown_name
from ..labels import shorten
from ..tokenizer import Tokenizer
from . import FORMATS, hub
from .file import File, FileError
from .sentencepiece_model import from_proto
from .tiktoken_ranks import from_encoding
from .tokenizer_json import from_json

BUNDLED = ("gpt2", "bert", "t5")
# What a folder may hold, best first.
_IN_FOLDER = {
    "tokenizer.json": "tokenizer.json",
    "vocab.json": "vocab.json",
    "encoder.json": "vocab.json",
    "*.model": "sentencepiece",
    "*.tiktoken": "tiktoken",
    "vocab.txt": "vocab.txt",
    "*.vocab": "sentencepiece-vocab",
    "*.forgebpe": "forgebpe",
    "merges.txt": "vocab.json",
    "vocab.bpe": "vocab.json",
}
_FILE_NAME = re.compile(r"\.(json|txt|model|vocab|tiktoken|bpe|bin|forgebpe)$|^[./~]|\\")

Source = Any  # whatever `load` takes


def load(source: Source, *, format: str | None = None, pattern: str | None = None) -> Tokenizer:
    """A tokenizer from "gpt2", "bert" or "t5", a tiktoken name, a Hub id, a file, a folder, or a live object.

    A file is recognised by its content, unless `format` names one. `pattern` gives the split pattern where the
    format holds none: "gpt2", "cl100k", "o200k", "whitespace", "none" or a regular expression.

    >>> load("gpt2").encode("The otters swam")
    [464, 30972, 1010, 1509, 321]
    """
    if format is not None and format not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    if not isinstance(source, str | os.PathLike):
        if format or pattern:
            raise TokvizError("format= and pattern= are for files, not for a tokenizer that is already loaded.")
        return source if isinstance(source, Tokenizer) else _from_object(source)
    if source in BUNDLED:
        return (
            Tokenizer(read_path(data_folder() / str(source), format, pattern), str(source))
            if format or pattern
            else _bundled(source)
        )
    path = Path(os.path.expanduser(source))
    if source != "" and os.path.exists(path):
        return Tokenizer(read_path(path, format, pattern), _name_of(path))
    if not isinstance(source, str) or _FILE_NAME.search(source) or source.count("/") > 1:
        raise FileError(f"{path}: there is no such file or folder.")
    if "/" in source:
        return Tokenizer(read_path(hub.download(source, list(_IN_FOLDER)), format, pattern), source)
    return Tokenizer(from_encoding(_tiktoken_encoding(source), pattern), source)


def load_spec(spec: str, *, format: str | None = None, pattern: str | None = None) -> Tokenizer:
    """A source and its switches in one string, as typed on the command line: gpt2+greedy-trie+no-split."""
    parts = spec.split("+")
    # A path may have a plus in it, so the longest beginning that exists is the source.
    cut = next((at for at in range(len(parts), 1, -1) if os.path.exists("+".join(parts[:at]))), 1)
    return load("+".join(parts[:cut]).strip(), format=format, pattern=pattern).using(*map(str.strip, parts[cut:]))


@cache
def _bundled(name: str) -> Tokenizer:
    return Tokenizer(read_path(data_folder() / name, None, None), name)


def _name_of(path: Path) -> str:
    path = path.absolute()
    if path.name in (*_IN_FOLDER, "spiece.model", "tokenizer.model") and path.parent.name:
        return f"{shorten(path.parent.name, 24)}/{path.name}"
    return path.name


def _choose_in(folder: Path, format: str | None) -> Path:
    for glob, kind in _IN_FOLDER.items():
        found = sorted(path for path in folder.glob(glob) if not path.name.startswith("."))
        if found and format in (None, kind):
            if len(found) > 1:
                raise FileError(f"{folder}: name one of {', '.join(path.name for path in found)}.")
            return found[0]
    raise FileError(f"{folder}: it holds no {format or 'tokenizer'} file (looked for {', '.join(_IN_FOLDER)}).")


def read_path(path: Path, format: str | None, pattern: str | None) -> Encoder:
    file = File.open(_choose_in(path, format) if path.is_dir() else path)
    chosen = FORMATS[format] if format else next((each for each in FORMATS.values() if each.recognises(file)), None)
    if chosen is None:
        _ = file.lines  # where the encoding or the line ends hide the format, this says so
        raise file.error(f"it is in none of the formats that tokviz reads: {', '.join(FORMATS)}")
    if pattern is not None and not chosen.takes_pattern:
        raise file.error(f"a {chosen.name} file brings its own way to split, so pattern= does not apply")
    try:
        return chosen.read(file, pattern)
    except FileError:
        raise
    except TokvizError as error:
        raise file.error(error) from None
    except (LookupError, TypeError, ValueError, AttributeError, StopIteration, OverflowError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise file.error(f"it is not a valid {chosen.name} file: {cause}") from error


def _tiktoken_encoding(name: str) -> Any:
    import tiktoken

    encodings, models = tiktoken.list_encoding_names(), tiktoken.model.MODEL_TO_ENCODING
    encoding = next((each for each in (name, f"{name}_base", models.get(name)) if each in encodings), None)
    if encoding is None:
        error = unknown_name("tokenizer", name, dict.fromkeys([*BUNDLED, *encodings]))
        raise TokvizError(f"{error} Or give a path, or a Hub id in the form owner/name.")
    try:
        return tiktoken.get_encoding(encoding)
    except (OSError, ValueError) as error:
        raise TokvizError(
            f"tiktoken could not fetch {encoding} ({type(error).__name__}). It needs the network once; "
            "if you are offline, set TIKTOKEN_CACHE_DIR to a filled cache or load a .tiktoken file."
        ) from error


def _from_object(source: Any) -> Tokenizer:
    if hasattr(source, "_mergeable_ranks"):
        return Tokenizer(from_encoding(source), source.name)
    if hasattr(source, "serialized_model_proto"):
        return Tokenizer(from_proto(source.serialized_model_proto(), {}), "sentencepiece")
    if type(source).__name__ == "CompiledTokenizer":
        raise TokvizError(
            "A compiled tokenizer does not show its stages. Give the Tokenizer that it was compiled from."
        )
    if hasattr(backend := getattr(source, "backend_tokenizer", source), "to_str"):
        return Tokenizer(from_json(json.loads(backend.to_str())), getattr(source, "name_or_path", "") or "tokenizers")
    raise TokvizError(
        f"A {type(source).__name__} is not a tokenizer that tokviz can read. Give a name, a path, a Hub id, or an "
        "object of tiktoken, tokenizers, sentencepiece or transformers (with a backend_tokenizer)."
    )
