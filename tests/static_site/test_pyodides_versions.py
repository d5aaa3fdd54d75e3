"""What cannot run on the stand-in for Pyodide, on CPython: Pyodide's Python and package versions, and no others."""

import json
import os

import pytest
from environments import UV, conda, packages, run
from lite import real_lock
from support import ROOT, load, sample, texts

from tokviz.cli.lab import lessons
from tokviz.site.packages import COPIED, FOR_EXPLORER, FOR_LESSONS, pack_wheel

pytestmark = pytest.mark.network


def with_dependencies(names):
    """As Pyodide loads them. A name that it does not know would stop the kernel, and is a KeyError here."""
    lock, found, waiting = real_lock(), {}, list(names)
    while waiting:
        package = lock["packages"][waiting.pop().replace("_", "-").lower()]
        found[package["name"]] = package["version"]
        waiting += package["depends"]
    return found


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Runs a Python that has just what a lesson's kernel starts with."""
    folder = tmp_path_factory.mktemp("versions")
    base = conda(f"python={real_lock()['info']['python'].rpartition('.')[0]}") / "bin/python"
    pins = [f"{name}=={version}" for name, version in with_dependencies(FOR_LESSONS).items()]
    # IPython wants pexpect and psutil only outside a browser.
    theirs = packages(base, "--no-deps", *pins, "pexpect", "ptyprocess", "psutil")
    wheels = [pack_wheel(name, folder / "wheels") for name in COPIED]
    run(*UV, "pip", "install", "--python", base, "--target", folder / "ours", "--no-deps", *wheels)
    env = {**os.environ, "PYTHONPATH": f"{folder / 'ours'}:{theirs}", "MPLCONFIGDIR": str(folder / "matplotlib")}

    def python(*arguments, given=""):
        return run(base, "-S", *arguments, cwd=folder, env=env, input=given)

    python("-c", "import matplotlib.font_manager")  # outside a browser, its first search for fonts starts a thread
    return python


def test_every_lesson_shows_its_stored_outputs_with_no_thread_or_process(python):
    verdicts = json.loads(python(ROOT / "tests/lesson_runner.py", "--as-in-a-browser", *lessons()))
    assert list(verdicts) == [lesson.name for lesson in lessons()] and all(verdicts.values())
    assert [(name, at, each) for name in verdicts for at, each in enumerate(verdicts[name]) if each != "same"] == []


def test_t5_has_the_same_ids_under_pyodides_older_sentencepiece(python):
    t5 = load("t5")
    cases = ["----", "-" * 37, "a ---- b", *sample("scripts").split("\n"), sample("code"), *texts(1000, t5)]
    code = "import json, sys, tokviz; print(json.dumps(list(map(tokviz.load('t5').encode, json.load(sys.stdin)))))"
    assert json.loads(python("-c", code, given=json.dumps(cases))) == list(map(t5.encode, cases))


def test_the_front_page_waits_for_nothing_heavy():
    heavy = {"numpy", "pandas", "matplotlib", "sentencepiece", "protobuf", "jinja2"}
    assert heavy.isdisjoint(name.lower() for name in with_dependencies(FOR_EXPLORER))
