"""The last commit, installed in each way and beside other versions, and used outside the checkout."""

import json
import sys
import tomllib

import lite
import pytest
from environments import UV, conda, run, venv
from lab import lab_in
from playwright.sync_api import expect, sync_playwright
from support import ROOT, read

pytestmark = [pytest.mark.install, pytest.mark.network, pytest.mark.reference]

PROJECT = tomllib.loads(read(ROOT / "pyproject.toml"))["project"]
COLAB = """
    traitlets==5.7.1 ipywidgets==7.7.1 ipython==7.34.0 ipykernel==6.17.1 anywidget==0.9.21 protobuf==6.33.6
    sentencepiece==0.2.2 pandas==2.2.3 matplotlib==3.10.0 transformers
"""
TRANSFORMERS_4 = "transformers==4.57.6 huggingface_hub==0.36.2 protobuf==5.29.6"


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def clone(tmp_path):
    run("git", "clone", "--quiet", ROOT, tmp_path / "clone")
    return tmp_path / "clone"


def assert_installing_replaces_nothing(python, what):
    """With pip and not uv, as it is pip that decides what users' environments keep."""
    before = set(run(python, "-m", "pip", "freeze").splitlines())
    run(python, "-m", "pip", "install", "--no-compile", what)
    assert before - set(run(python, "-m", "pip", "freeze").splitlines()) == set()


def assert_tests_pass(python, *names, options=()):
    run(*UV, "pip", "install", "--python", python, "pytest")
    run(python.with_name("pytest"), *options, *(ROOT / "tests" / name for name in names))


def assert_the_command_works(python):
    command = python.with_name("tokviz")
    assert run(command, "--version").strip() == PROJECT["version"]
    for name, ids in {"gpt2": "31373 995", "bert": "7592 2088", "t5": "21820 296"}.items():
        assert run(command, "show", "-t", name, "hello world").splitlines()[-1] == ids


def assert_the_lab_works(python, folder):
    with lab_in(folder, [python.with_name("tokviz")]) as lab:
        page = lab.open("00-start.ipynb")
        lab.run_all()
        page.locator(".tv-live textarea").fill("The herons")
        expect(page.locator(".tv-live .tv-reason")).to_contain_text("(rank 5)")
        lab.close()


def assert_the_lessons_run(python):
    verdicts = json.loads(run(python, ROOT / "tests/lesson_runner.py", *sorted(ROOT.glob("notebooks/*.ipynb"))))
    assert [(name, each) for name in verdicts for each in verdicts[name] if each != "same"] == []


def test_a_wheel_on_python_3_13_and_a_site_built_from_it(clone, tmp_path):
    run(sys.executable, "-m", "build", "--installer=uv", "--outdir=dist", clone)
    (wheel,) = tmp_path.glob("dist/*.whl")
    python = venv(tmp_path / "env", wheel, python=conda("python=3.13") / "bin/python")
    assert_the_command_works(python)
    assert_the_lab_works(python, tmp_path)

    run(*UV, "pip", "install", "--python", python, f"{wheel}[site]")
    lite.build(tmp_path, command=[python.with_name("tokviz")])
    with (
        lite.host(tmp_path) as server,
        sync_playwright() as playwright,
        lite.visit(playwright.chromium, tmp_path / "profile", server.url) as visitor,
    ):
        expect(visitor.front_page().locator(".tv-reason")).to_contain_text("rank 41")
        page = visitor.lesson("00-start.ipynb")
        visitor.run_all()
        expect(page.locator(".tv-live .tv-reason")).to_contain_text("rank 41", timeout=lite.SLOW)


def test_environment_yml(clone, tmp_path):
    run("micromamba", "create", "--quiet", "--yes", "--prefix", tmp_path / "env", "--file=environment.yml", cwd=clone)
    python = tmp_path / "env/bin/python"
    assert_the_command_works(python)
    assert_the_lessons_run(python)
    assert_the_lab_works(python, tmp_path)


def test_a_clone_beside_colabs_versions(clone, tmp_path):
    python = venv(tmp_path / "env", *COLAB.split())
    assert_installing_replaces_nothing(python, clone)
    assert_tests_pass(python, "test_dependencies.py")
    assert_the_lab_works(python, tmp_path)


def test_a_git_url_beside_transformers_4(tmp_path):
    python = venv(tmp_path / "env", *TRANSFORMERS_4.split())
    assert_installing_replaces_nothing(python, f"git+{ROOT.as_uri()}")
    assert_tests_pass(python, "test_dependencies.py", "formats/test_downloads.py")
    assert_the_command_works(python)


def test_every_dependency_at_its_floor(clone, tmp_path):
    wanted = [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["datasets"]]
    floors = [each.replace(">=", "==", 1) for each in wanted]
    others = ["dask[dataframe]", "pyparsing<3.3"]  # a later pyparsing warns of how matplotlib calls it
    python = venv(tmp_path / "env", clone, *floors, *others)
    names = ["test_dependencies.py", "formats/test_downloads.py", "stats/test_datasets.py", "views/test_plots.py"]
    assert_tests_pass(python, *names, options=["-k", "not transformers"])
    assert_the_lessons_run(python)
    assert_the_lab_works(python, tmp_path)
