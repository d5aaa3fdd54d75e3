"""`tokviz lab`: what it copies, what it says of the folder, and how it waits."""

import json
import os
import signal
import subprocess
import sys
import warnings

import nbformat
import pytest
from support import ROOT

from tokviz.cli import lab
from tokviz.cli.lab import copy_lessons, lessons, older_lessons

FIRST = "01-bpe-merge-by-merge.ipynb"


def edit(path, change):
    notebook = nbformat.read(path, 4)
    change(notebook)
    nbformat.write(notebook, path)


def add_a_cell(notebook):
    notebook.cells.append(nbformat.v4.new_code_cell("mine = 1"))


def make_old(notebook):
    """As a copy of the release is: other cells, and no edition in its metadata."""
    add_a_cell(notebook)
    del notebook.metadata["tokviz_edition"]


def test_lab_keeps_edits_and_leaves_authentication_alone(tmp_path, monkeypatch):
    folder = tmp_path / "my lessons"
    monkeypatch.setattr(os, "geteuid", lambda: 1000, raising=False)
    line = lab.command([str(folder), "--port", "9000"])
    assert line[3:] == [
        f"--ServerApp.root_dir={folder}",
        "--LabApp.default_url=/lab/tree/00-start.ipynb",
        "--ServerApp.jpserver_extensions=tokviz.cli.server=True",
        "--port",
        "9000",
    ]
    assert len(list(folder.iterdir())) == len(list((ROOT / "notebooks").glob("*.ipynb")))
    (folder / "00-start.ipynb").write_text("mine")
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert "--allow-root" in lab.command([str(folder)])
    assert (folder / "00-start.ipynb").read_text() == "mine"


def test_inside_the_lessons_it_opens_those(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = lab.command([])
    (inner := tmp_path / "tokviz-lessons/mine").mkdir()
    for place in (inner.parent, inner):
        monkeypatch.chdir(place)
        assert lab.command([]) == first
    monkeypatch.chdir(renamed := inner.parent.rename(tmp_path / "course"))
    assert f"--ServerApp.root_dir={renamed}" in lab.command([])


@pytest.mark.parametrize("arguments", [["--no-outputs", "here"], ["here", "--no-outputs"]])
def test_copies_with_no_outputs_keep_every_cell(arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "--no-outputs" not in lab.command(arguments)
    for lesson in lessons():
        copy = nbformat.read(tmp_path / "here" / lesson.name, 4)
        nbformat.validate(copy)
        assert [cell.source for cell in copy.cells] == [cell.source for cell in nbformat.read(lesson, 4).cells]
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in copy.cells)
    with pytest.warns(UserWarning, match="applies to new copies"):
        lab.command(arguments)


def test_an_edited_lesson_is_not_an_older_one(tmp_path):
    copy_lessons(tmp_path, outputs=False)
    edit(tmp_path / FIRST, add_a_cell)
    with warnings.catch_warnings(action="error"):
        lab.command([str(tmp_path)])


def test_older_lessons_are_named_and_kept(tmp_path):
    copy_lessons(tmp_path)
    edit(tmp_path / FIRST, make_old)
    edit(tmp_path / "00-start.ipynb", lambda notebook: notebook.metadata.update(tokviz_edition="0123456789ab"))
    before = (tmp_path / FIRST).read_bytes()
    line = [sys.executable, "-m", "tokviz", "lab", tmp_path, "--version"]
    said = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    assert f"older lessons, from another version of tokviz: 00-start.ipynb, {FIRST}. " in said
    assert "tokviz lab new-lessons" in said and (tmp_path / FIRST).read_bytes() == before
    (tmp_path / FIRST).rename(tmp_path / "mine.ipynb")
    copy_lessons(tmp_path)
    assert older_lessons(tmp_path) == ["00-start.ipynb"]


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"metadata": {}, "cells": [1]}', '{"metadata": 1}', "\udcff"])
def test_a_damaged_lesson_does_not_stop_the_lab(content, tmp_path):
    (tmp_path / FIRST).write_text(content, errors="surrogateescape")
    assert older_lessons(tmp_path) == []


def test_where_there_is_no_exec_ctrl_c_lets_the_server_shut_down():
    server = "import time\ntry:\n print(flush=True); time.sleep(60)\nexcept KeyboardInterrupt:\n time.sleep(1); exit(7)"
    code = f"""
import signal, sys
from tokviz.cli.lab import wait_for
signal.signal(signal.SIGINT, signal.default_int_handler)  # a test run in the background inherits it ignored
sys.exit(wait_for([sys.executable, "-c", {server!r}]))
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, start_new_session=True) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)  # as a console does: to the command and to its child
        assert process.wait(30) == 7


def test_redirected_output_is_utf8_whatever_the_code_page():
    line = [sys.executable, "-m", "tokviz", "show", "é 世界"]
    code_page = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "é│" in subprocess.check_output(line, env=code_page).decode("utf-8")
    assert json.loads(subprocess.check_output([*line, "--json"], env=code_page))["ids"][0] == 2634
