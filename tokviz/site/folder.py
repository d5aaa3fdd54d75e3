"""Putting a built site into the user's folder, whose other contents stay as they are.

A list of the files that were written, with their digests, tells an earlier build's files from anyone else's.
"""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ..core.errors import TokvizError
from ..core.files import write_atomically
from ..core.labels import plural

LIST = ".tokviz-site.json"


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _earlier_build(folder: Path) -> dict[str, str]:
    """Its files that are still as they were written."""
    if not os.path.lexists(folder / LIST):
        return {}
    try:
        listed = json.loads((folder / LIST).read_bytes())
    except ValueError:
        listed = None
    if not isinstance(listed, dict):
        raise TokvizError(f"{folder / LIST} is damaged, so the site's files cannot be told. Choose an empty folder.")
    return {name: digest for name, digest in listed.items() if _holds(folder, name, digest)}


def _holds(folder: Path, name: str, digest: str) -> bool:
    """A link, or a name that leads out of the folder, is never one of ours."""
    path = folder / name
    return path.is_file() and path.resolve() == path and folder in path.parents and _digest(path) == digest


def _in_the_way(folder: Path, built: Mapping[str, str], earlier: Mapping[str, str]) -> Iterator[str]:
    for name, digest in built.items():
        if os.path.lexists(folder / name) and name not in earlier and not _holds(folder, name, digest):
            yield name
    for parent in {parent for name in built for parent in Path(name).parents}:
        path = folder / parent
        if path.is_symlink() or (path.exists() and not path.is_dir()):
            yield parent.as_posix()


def place_site(site: Path, folder: Path) -> None:
    """Nothing is written if that would replace a file that tokviz did not write, or one that was changed since."""
    folder = folder.resolve()
    built = {path.relative_to(site).as_posix(): _digest(path) for path in sorted(site.rglob("*")) if path.is_file()}
    earlier = _earlier_build(folder)
    if names := sorted(_in_the_way(folder, built, earlier)):
        raise TokvizError(
            f"The site would replace {plural(len(names), 'file')} of yours in {folder}, so nothing was written. "
            f"Choose another folder, or move away: {', '.join(names[:5])}{', …' if names[5:] else '.'}"
        )
    # A file of the user's that already has the right content stays theirs.
    ours = {name: digest for name, digest in built.items() if name in earlier or not (folder / name).exists()}
    changed = {folder / name: (site / name).read_bytes() for name in ours if earlier.get(name) != ours[name]}
    write_atomically({**changed, folder / LIST: json.dumps(ours, indent=0).encode()})
    for name in earlier.keys() - built.keys():
        (folder / name).unlink()
        with suppress(OSError):  # it is not empty
            (folder / name).parent.rmdir()
