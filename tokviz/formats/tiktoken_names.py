"""tiktoken's encodings, by their own names or a model's."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from ..core.errors import TokvizError
from ..engine.encoder import Encoder
from . import deadline
from .tiktoken_ranks import from_ranks

DOWNLOAD_SECONDS = 60.0  # the largest file has 3.6 MB
_CACHE_VARIABLE = "TIKTOKEN_CACHE_DIR"


def encoding_names() -> list[str]:
    import tiktoken

    return tiktoken.list_encoding_names()


def encoding_for(name: str) -> str | None:
    import tiktoken

    for meant in (name, f"{name}_base"):
        if meant in encoding_names():
            return meant
    try:
        return tiktoken.encoding_name_for_model(name)
    except KeyError:
        return None


@contextmanager
def _lasting_cache() -> Iterator[None]:
    """Unless it is told of a folder, tiktoken keeps its files among the temporary ones."""
    if _CACHE_VARIABLE in os.environ or "DATA_GYM_CACHE_DIR" in os.environ:
        yield
        return
    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "tokviz", "tiktoken")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        for path in Path(tempfile.gettempdir(), "data-gym-cache").glob("*"):  # what tiktoken has fetched before
            if not (folder / path.name).exists():
                shutil.copyfile(path, folder / path.name)
    if os.access(folder, os.W_OK):
        os.environ[_CACHE_VARIABLE] = str(folder)
    try:
        yield
    finally:
        os.environ.pop(_CACHE_VARIABLE, None)


@cache
def _definition(encoding: str) -> dict[str, Any]:
    from tiktoken import registry

    # `get_encoding` holds a lock while it downloads, so one that hung would block every later call.
    constructors = registry.ENCODING_CONSTRUCTORS or {}
    try:
        with _lasting_cache():
            return deadline.within(DOWNLOAD_SECONDS, constructors[encoding])
    except (OSError, ValueError) as error:
        cause = "no answer in time" if isinstance(error, TimeoutError) else type(error).__name__
        raise TokvizError(
            f"tiktoken could not fetch {encoding} ({cause}). It needs the network once; "
            f"if you are offline, set {_CACHE_VARIABLE} to a filled cache or load a .tiktoken file."
        ) from error


def named_encoder(encoding: str, pattern: str | None) -> Encoder:
    definition = _definition(encoding)
    return from_ranks(definition["mergeable_ranks"], definition["special_tokens"], pattern or definition["pat_str"])
