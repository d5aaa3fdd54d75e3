"""The shape of the package, and the promises of its docs and lessons."""

import ast
import re
import shlex
import subprocess
import sys

import nbformat
import pytest
from support import ROOT, read, reference

import tokviz
from tokviz.cli import main
from tokviz.switches import SWITCHES

# A module may import from its own layer and those below it.
LAYERS = [
    "errors labels byte_table lexicon record result progress",
    "pipeline schemes",
    "tokens trace vocabulary encoder switches tokenizer corpus",
    "formats",
    "analysis training",
    "ports",
    "exercises",
    "views plot",
    "cli __init__ __main__",
]
LAYER = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
# The methods through which a result reaches what is built on it. Each imports when it is called.
DOORWAYS = {"_repr_html_", "save_html", "save", "stages", "at", "restrict", "targets", "family", "to_frame", "ask"}
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def imports(node):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ImportFrom) and child.level:
            yield child
        elif (
            getattr(child, "name", "") not in DOORWAYS
            and getattr(getattr(child, "test", 0), "id", "") != "TYPE_CHECKING"
        ):
            yield from imports(child)


def test_imports_point_one_way():
    for path in (ROOT / "tokviz").rglob("*.py"):
        parts = path.relative_to(ROOT / "tokviz").with_suffix("").parts
        for node in imports(ast.parse(read(path))):
            for name in [node.module] if node.module else [alias.name for alias in node.names]:
                target = (*parts[: len(parts) - node.level], *name.split("."))[0]
                assert LAYER[target] <= LAYER[parts[0]], f"{path} imports {name}"


def test_importing_and_encoding_load_no_heavy_library():
    code = "import sys, tokviz; tokviz.load('gpt2').encode('a'); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    heavy = {"pandas", "numpy", "matplotlib", "ipywidgets", "anywidget", "tiktoken", "tokenizers", "sentencepiece"}
    assert "tokviz" in loaded and not loaded & heavy


def test_the_manual_names_everything_public():
    manual = "".join(map(read, DOCS))
    names = [*tokviz.__all__, *tokviz.plot.__all__, *tokviz.exercises.__all__, *SWITCHES]
    assert [name for name in names if not re.search(rf"`(\w+\.)*{name}\b", manual)] == []


@pytest.mark.parametrize("path", DOCS, ids=lambda path: path.name)
def test_links_and_terminal_examples_in_the_docs(path, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for target in re.findall(r"\]\(([^:)#]+)[)#]", read(path)):
        assert (path.parent / target).exists(), target
    for line, expected in re.findall(r"(?m)^\$ tokviz (.*)\n((?:(?!\$ |```).*\n)*)", read(path)):
        main(shlex.split(line))
        assert capsys.readouterr().out.strip() == expected.strip()


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_is_whole(path):
    notebook = nbformat.read(path, 4)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    outputs = [output.get("data", {"text/plain": output.get("text")}) for cell in code for output in cell.outputs]
    assert all(cell.execution_count for cell in code) and "widgets" not in notebook.metadata
    assert {kind for output in outputs for kind in output} <= {"text/plain", "text/html", "image/png"}
    shown = re.sub("<[^<>]*>", " ", " ".join(each.get("text/html") or each["text/plain"] for each in outputs))
    for figure in re.findall(r"\*\*([−\d.,%]+)\*\*(?<!\.\*\*)", prose):
        assert re.search(rf"(?<![\d.]){re.escape(figure)}(?!\d)", shown), figure
    links = re.findall(r"\]\((\S+\.ipynb)\)", prose)
    assert {path.with_name(link) for link in links} <= set(LESSONS)
    assert LESSONS[(LESSONS.index(path) + 1) % len(LESSONS)].name in links
    if path != LESSONS[0]:
        assert all(part in prose for part in ("?**", "By the end you will", "**Predict", "## Exercises"))


def test_the_parallel_samples_table_is_current():
    codes = {"Spanish": "spa", "French": "fra", "German": "deu", "Turkish": "tur", "Japanese": "jpn", "Chinese": "cmn"}
    codes |= {"Arabic": "arb", "Russian": "rus", "Greek": "ell", "Hindi": "hin", "Thai": "tha"}
    ours = tokviz.language_cost(tokviz.parallel_texts(), "gpt2").set_index("language")["cost"]
    udhr = tokviz.language_cost(reference("corpora/udhr"), "gpt2", relative_to="eng").set_index("language")["cost"]
    for language, code in codes.items():
        assert f"| {language} | {ours[language]:.1f} | {udhr[code]:.1f} |" in read(ROOT / "docs/metrics.md")
