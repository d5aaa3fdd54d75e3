"""Writing files so that nothing is lost: whole or not at all, and never over a command's own input."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from secrets import token_hex

from .errors import TokvizError

_outputs = ContextVar[Sequence[Path]]("outputs", default=())


@contextmanager
def writing_to(outputs: Sequence[Path]) -> Iterator[None]:
    """Name the files that a command will write, for `check_input`."""
    for at, path in enumerate(outputs):
        if any(os.path.realpath(path) == os.path.realpath(earlier) for earlier in outputs[:at]):
            raise TokvizError(f"{path} would be written twice; give each output a file of its own.")
    token = _outputs.set(outputs)
    try:
        yield
    finally:
        _outputs.reset(token)


def check_input(file: Path | str | int) -> None:
    """Every reader calls this with its file, so the check sees what globs, folders and links really lead to."""
    for output in _outputs.get():
        with suppress(OSError):  # one of the two does not exist
            if os.path.samefile(file, output):
                raise TokvizError(f"{output} is read by this command, and would be overwritten.")


def _check_writable(path: Path) -> None:
    """A rename would replace these without asking."""
    if path.exists() and not path.is_file():
        raise OSError("it is a folder or a device")
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise OSError("it is read-only")


def _staged(target: Path, data: bytes, cleanup: ExitStack) -> Path:
    """A new file beside the target, so that it has that folder's permissions, or else the target's own."""
    path = target.with_name(f".tokviz-{token_hex(8)}")
    path.touch(exist_ok=False)
    cleanup.callback(path.unlink, missing_ok=True)
    if target.exists():
        shutil.copymode(target, path)
    path.write_bytes(data)
    return path


def write_atomically(files: Mapping[Path, bytes]) -> None:
    """After an error or an interrupt, all the files are as they were."""
    path = None
    try:
        with ExitStack() as cleanup, ExitStack() as undo:
            renames = []
            for path, data in files.items():
                target = path.resolve()
                _check_writable(target)
                target.parent.mkdir(parents=True, exist_ok=True)
                backup = _staged(target, target.read_bytes(), cleanup) if target.exists() else None
                renames.append((_staged(target, data, cleanup), target, backup))
            for new, path, backup in renames:
                undo.callback(_restore, new, path, backup)
                os.replace(new, path)
            undo.pop_all()
    except OSError as error:
        raise TokvizError(f"Could not write {path}: {error.strerror or error}.") from error


def _restore(new: Path, target: Path, backup: Path | None) -> None:
    if new.exists():  # it never took the target's place
        return
    if backup:
        os.replace(backup, target)
    else:
        target.unlink()
