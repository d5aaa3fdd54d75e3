"""Execute the lessons in place, ready to commit: `make notebooks`, or name the ones to run."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from tokviz.cli.lab import digest
from tokviz.cli.server import WIDGET_VIEW


def run(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    options = {"record_timing": False, "store_widget_state": False, "coalesce_streams": True}
    NotebookClient(notebook, resources={"metadata": {"path": path.parent}}, **options).execute()
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            output.get("data", {}).pop(WIDGET_VIEW, None)  # with no kernel, it would read "model not found"
    notebook.metadata = {"kernelspec": notebook.metadata["kernelspec"], "language_info": {"name": "python"}}
    notebook.metadata["tokviz_edition"] = digest(notebook)
    nbformat.write(notebook, path)
    print(path)


if __name__ == "__main__":
    for lesson in map(Path, sys.argv[1:]) if sys.argv[1:] else sorted(Path("notebooks").glob("*.ipynb")):
        run(lesson)
