"""Building the site: JupyterLite with the lessons, the packages that they need, and the front page."""

import json
import os
import shutil
import subprocess
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..core.errors import TokvizError
from ..views.markup import asset
from .front_page import write_front_page
from .packages import COPIED, FOR_EXPLORER, FOR_LESSONS, pack_wheel

_KERNEL = "@jupyterlite/pyodide-kernel-extension"
_EXTENSIONS = (_KERNEL, "@jupyter-widgets/jupyterlab-manager", "anywidget")
_FROM_KERNEL_TO_SITE = "../../../../"  # its worker lies in extensions/@jupyterlite/pyodide-kernel-extension/static
_SETTINGS = {
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
    "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 2},  # seconds: a tab is closed without a thought
    "@jupyterlab/notebook-extension:tracker": {"kernelShutdown": True},  # each kernel holds a Python of its own
}


def _write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value), encoding="utf-8")


def _kernel_constants() -> Any:
    if not find_spec("jupyterlite_pyodide_kernel") or version("ipywidgets").startswith(("7.", "8.0.")):
        raise TokvizError(
            "A site needs JupyterLite and ipywidgets 8.1, which are an extra. "
            'In a clone, run `make site` or `pip install ".[site]"`. '
            'Elsewhere, run `pip install "jupyterlite-pyodide-kernel>=0.8.8,<0.9" "ipywidgets>=8.1"`.'
        )
    from jupyterlite_pyodide_kernel import constants

    return constants


def _packages_in(pyodide: Path) -> list[str]:
    """Those that the lessons need and a copy of Pyodide has. The kernel would not start if it asked for others."""
    kernel = _kernel_constants()
    try:
        lock = json.loads((pyodide / "pyodide-lock.json").read_bytes())
        python = lock["info"]["python"]
        present = [name for name, each in lock["packages"].items() if (pyodide / each["file_name"]).is_file()]
    except (OSError, ValueError, KeyError, TypeError):
        raise TokvizError(f"{pyodide} is not an unpacked Pyodide: it has no readable pyodide-lock.json.") from None
    if not python.startswith(f"{kernel.PYODIDE_PYTHON_VERSION}."):
        raise TokvizError(f"{pyodide} has Python {python}. JupyterLite needs Pyodide {kernel.PYODIDE_VERSION}.")
    if missing := [name for name in (*FOR_EXPLORER, "jedi", "micropip") if name not in present]:
        raise TokvizError(f"{pyodide} lacks {', '.join(missing)}. Take Pyodide's full download, and not its core.")
    if missing := [name for name in FOR_LESSONS if name not in present]:
        warnings.warn(f"{pyodide} lacks {', '.join(missing)}, so the cells that need those will fail.", stacklevel=1)
    return [name for name in FOR_LESSONS if name in present]


def _installed_extension(name: str) -> Path:
    from jupyter_core.paths import jupyter_path

    # This environment's comes first, as it matches the Python package that is copied.
    for folder in (Path(sys.prefix, "share/jupyter/labextensions"), *map(Path, jupyter_path("labextensions"))):
        if (folder / name / "package.json").is_file():
            return folder / name
    raise TokvizError(f"The JupyterLab extension {name} is missing. Install its Python package again.")


def _saving_extension(folder: Path) -> Path:
    (folder / "static").mkdir(parents=True)
    (folder / "static/saving.js").write_bytes(asset("site/saving.js").encode())
    entry = {"load": "static/saving.js", "extension": "./extension"}
    _write_json(folder / "package.json", {"name": "tokviz", "version": "1.0.0", "jupyterlab": {"_build": entry}})
    return folder


def _run_jupyterlite(project: Path, lessons: Path, pyodide_url: str, packages: Sequence[str]) -> Path:
    kernel = {"pyodideUrl": pyodide_url, "loadPyodideOptions": {"packages": packages}}
    page = {"appName": "tokviz", "litePluginSettings": {f"{_KERNEL}:kernel": kernel}, "settingsOverrides": _SETTINGS}
    _write_json(project / "jupyter-lite.json", {"jupyter-lite-schema-version": 0, "jupyter-config-data": page})
    extensions = [*map(_installed_extension, _EXTENSIONS), _saving_extension(project / "saving")]
    options = {
        "apps": ["lab"],
        "contents": [str(lessons)],
        "federated_extensions": list(map(str, extensions)),
        "ignore_sys_prefix": True,
        "no_sourcemaps": True,
        "output_dir": str(project / "site"),
    }
    _write_json(project / "jupyter_lite_config.json", {"LiteBuildConfig": options})
    env = {name: value for name, value in os.environ.items() if not name.startswith("JUPYTERLITE_")}
    command = [sys.executable, "-m", "jupyterlite_core", "build"]
    done = subprocess.run(command, cwd=project, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        raise TokvizError(f"JupyterLite could not build the site:\n{done.stdout.decode(errors='replace')[-1500:]}")
    return project / "site"


def build_site(project: Path, lessons: Path, pyodide: Path | None) -> Path:
    """The site, built inside the scratch folder `project`. With no copy of Pyodide, browsers fetch Pyodide's own."""
    pyodide_url = "./pyodide/pyodide.mjs" if pyodide else f"{_kernel_constants().PYODIDE_CDN_URL}/pyodide.mjs"
    packages = _packages_in(pyodide) if pyodide else FOR_LESSONS
    wheels = [f"wheels/{pack_wheel(name, project / 'wheels').name}" for name in COPIED]
    for_kernel = [*packages, *(_FROM_KERNEL_TO_SITE + wheel for wheel in wheels)]
    site = _run_jupyterlite(project, lessons, pyodide_url, for_kernel)
    shutil.move(project / "wheels", site / "wheels")
    if pyodide:
        shutil.copytree(pyodide, site / "pyodide", copy_function=shutil.copyfile)
    write_front_page(site, sorted(lessons.glob("*.ipynb")), pyodide_url, FOR_EXPLORER, wheels)
    (site / ".nojekyll").touch()  # or GitHub Pages leaves out the names that start with an underscore
    return site
