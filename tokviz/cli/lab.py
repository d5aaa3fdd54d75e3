"""`tokviz lab`: copy the lessons to a working folder and open JupyterLab there."""

import os
import subprocess
import sys
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

DEFAULT_FOLDER = "tokviz-lessons"


def copy_lessons(folder: Path) -> str:
    """Copy the lessons that the folder lacks, leaving the others as they are. Returns the start page's name."""
    folder.mkdir(parents=True, exist_ok=True)
    lessons = sorted(Path(str(files("tokviz.notebooks"))).glob("*.ipynb"))
    for lesson in lessons:
        if not os.path.lexists(folder / lesson.name):
            (folder / lesson.name).write_bytes(lesson.read_bytes())
    return lessons[0].name


def command(arguments: Sequence[str]) -> list[str]:
    named = bool(arguments) and not arguments[0].startswith("-")
    folder = Path(arguments[0] if named else DEFAULT_FOLDER).expanduser().resolve()
    start = f"--LabApp.default_url=/lab/tree/{quote(copy_lessons(folder))}"
    root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    return [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={folder}", start, *root, *arguments[named:]]


def run(arguments: Sequence[str]) -> int:
    line = command(arguments)
    if os.name == "posix":
        os.execv(line[0], line)  # so that Ctrl-C and other signals reach JupyterLab itself
    return subprocess.call(line)
