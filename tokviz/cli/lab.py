"""`tokviz lab`: copy the lessons to a working folder and open JupyterLab there."""

import os
import subprocess
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from .common import Commands
from .lessons import copy_lessons, lessons, older_lessons

DEFAULT_FOLDER = "tokviz-lessons"
NO_OUTPUTS = "--no-outputs"


def add_to(commands: Commands) -> None:
    """For the help alone: `run` takes the arguments as they are, as most are JupyterLab's."""
    about = "Open the lessons in JupyterLab."
    parser = commands.add_parser("lab", help=about, epilog="Further arguments go to JupyterLab.")
    parser.add_argument("folder", nargs="?", help=f"where the lessons are copied (default: {DEFAULT_FOLDER})")
    parser.add_argument(NO_OUTPUTS, action="store_true", help="copy them with no outputs, which give the answers away")


def _prepare(folder: Path, outputs: bool) -> str:
    """Fill the folder, and say what is kept in it that the user may not expect. Returns the start page's name."""
    if older := older_lessons(folder):
        warnings.warn(
            f"{folder} holds older lessons, from another version of tokviz: {', '.join(older)}. They still run, and "
            "are left as they are. To get the new ones, rename or move yours and run this again, or name a new "
            "folder: tokviz lab new-lessons",
            stacklevel=1,
        )
    if not outputs and any(folder.glob("*.ipynb")):
        warnings.warn(f"{NO_OUTPUTS} applies to new copies. The notebooks in {folder} keep theirs.", stacklevel=1)
    return copy_lessons(folder, outputs=outputs)


def _default_folder() -> Path:
    """Run from inside the lessons, it opens those."""
    here = Path.cwd()
    if any((here / lesson.name).exists() for lesson in lessons()):
        return here
    return next((each for each in (here, *here.parents) if each.name == DEFAULT_FOLDER), here / DEFAULT_FOLDER)


def command(arguments: Sequence[str]) -> list[str]:
    options = [argument for argument in arguments if argument != NO_OUTPUTS]
    name = options.pop(0) if options and not options[0].startswith("-") else _default_folder()
    folder = Path(name).expanduser().resolve()
    start_page = _prepare(folder, outputs=NO_OUTPUTS not in arguments)
    start = f"--LabApp.default_url=/lab/tree/{quote(start_page)}"
    root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    extension = "--ServerApp.jpserver_extensions=tokviz.cli.server=True"
    return [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={folder}", start, extension, *root, *options]


def wait_for(line: Sequence[str]) -> int:
    """Run a program to its own end. Ctrl-C reaches it too, and `subprocess.call` would kill it while it shuts down."""
    process = subprocess.Popen(line)
    while True:
        with suppress(KeyboardInterrupt):
            return process.wait()


def run(arguments: Sequence[str]) -> int:
    line = command(arguments)
    if os.name == "posix":
        os.execv(line[0], line)  # so that every signal reaches JupyterLab itself
    return wait_for(line)
