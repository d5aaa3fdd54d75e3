"""Saving into a folder that holds other files. None that the user did not name may be lost, or hide the new one."""

import json
import warnings
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

from ..core.errors import TokvizError
from . import FORMATS
from .beside import COMPANIONS, CONFIG, MORE_TEMPLATES
from .file import File, FileError
from .json_fields import Json
from .reading import choose, read_path, reads_config
from .vocab_json import PAIR, PARTNERS

_DIGEST = "tokviz_digest"


def _names_in(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob("*") if path.is_file())


def with_digest(config: Json) -> dict[str, Any]:
    """The digest shows that tokviz wrote a config, and that nobody has changed it since."""
    own = {key: value for key, value in config.items() if key != _DIGEST}
    return {**own, _DIGEST: sha256(json.dumps(own).encode()).hexdigest()[:12]}


def is_own_config(vocabulary: Path) -> bool:
    """Whether the config beside a file is just as `save` wrote it, and serves no other vocabulary."""
    try:
        config = File.open(vocabulary.with_name(CONFIG)).keys
    except FileError:
        return False
    return config == with_digest(config) and vocabulary.exists() and not others_that_read_config(vocabulary)


def _is_wordpiece_list(path: Path) -> bool:
    try:
        return path.suffix == ".txt" and bool(FORMATS["vocab.txt"].recognises(File.open(path)))
    except FileError:
        return False


def others_that_read_config(own: Path) -> list[str]:
    others = [name for name in _names_in(own.parent) if name != own.name]
    endings = (*PARTNERS, "tokenizer.json", "tekken.json", ".model", ".vocab")
    return [name for name in others if name.endswith(endings) or _is_wordpiece_list(own.with_name(name))]


def _is_one_tokenizer(named: Path, vocabulary: Path, merges: Path) -> bool:
    """Whether the two files that are there now belong together, and to nothing else."""
    for usual, partner in PARTNERS.items():
        if merges.name == partner and vocabulary.name != usual and merges.with_name(usual).exists():
            return False
    try:
        with warnings.catch_warnings(action="ignore"):
            read_path(named, PAIR.name, "none")
    except FileError:
        return False
    return True


def check_room(files: Mapping[Path, bytes], named: Path, format: str, into_folder: bool) -> None:
    """The first of the files is the vocabulary."""
    first, *rest = files
    folder = first.parent
    if first.name in COMPANIONS:
        raise TokvizError(f"{first} is a name that transformers keeps for a config")
    if format == PAIR.name:
        unnamed = rest[0] if named == first else first
        if unnamed.exists() and not _is_one_tokenizer(named, first, rest[0]):
            raise TokvizError(f"{unnamed} is in the way: it does not belong to {named.name}. Save into another folder")
    if folder / CONFIG in files and (others := others_that_read_config(first)):
        raise TokvizError(
            f"{folder / others[0]} is in the way: the {CONFIG} that this needs would change it too. "
            "Save into another folder"
        )
    if into_folder and (chosen := choose({*_names_in(folder), first.name}, None)) != [first.name]:
        other = next(name for name in chosen if name != first.name)
        raise TokvizError(f"{folder / other} is in the way: loading the folder would not give the new tokenizer")


def companions_of(path: Path, format: str) -> list[Path]:
    """The files already there that `load` would read with this one."""
    if not reads_config(path, format):
        return []
    beside = [*map(path.with_name, COMPANIONS), *path.with_name(MORE_TEMPLATES).glob("*.jinja")]
    return [each for each in beside if each.is_file()]
