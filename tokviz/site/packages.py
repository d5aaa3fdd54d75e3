"""The Python packages that a browser gets: some from Pyodide, and the rest as wheels in the site."""

import csv
import hashlib
import io
from base64 import urlsafe_b64encode
from collections.abc import Iterator, Mapping
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

# By their names in Pyodide. The front page starts with the first, and fetches for T5 or a chat when it meets one.
FOR_EXPLORER = ("ipython", "regex", "typing-extensions")
FOR_T5 = ("protobuf", "sentencepiece")
FOR_CHAT = ("jinja2",)
# A kernel fetches only what a cell itself imports, so it starts with everything that tokviz may import later.
FOR_LESSONS = (*FOR_EXPLORER, *FOR_T5, *FOR_CHAT, "fonttools", "matplotlib", "pandas", "tqdm")
# These are copied from this environment, so that they match the widgets' JavaScript, which is too.
COPIED = ("anywidget", "comm", "ipywidgets", "psygnal", "tokviz")

_COMPILED = (".pyc", ".pyd", ".so")  # psygnal has its Python source beside each compiled module
_UNUSED = {"labextension", "nbextension", "notebooks", "tests"}
_WHEEL = "Wheel-Version: 1.0\nGenerator: tokviz\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def _sources(package: str) -> Iterator[tuple[str, bytes]]:
    folder = Path(str(files(package)))
    for path in sorted(folder.rglob("*")):
        inner = path.relative_to(folder)
        if path.is_file() and path.suffix not in _COMPILED and _UNUSED.isdisjoint(inner.parts):
            yield "/".join([*package.split("."), *inner.parts]), path.read_bytes()


def _record(contents: Mapping[str, bytes], own_name: str) -> bytes:
    lines = io.StringIO()
    writer = csv.writer(lines)
    for name, data in contents.items():
        digest = urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        writer.writerow([name, f"sha256={digest}", len(data)])
    writer.writerow([own_name, "", ""])
    return lines.getvalue().encode()


def pack_wheel(name: str, folder: Path) -> Path:
    """An installed package as a pure-Python wheel. That needs no network, and no clone of tokviz."""
    installed = distribution(name)
    stem = f"{name}-{installed.version}"
    contents = dict(_sources(name))
    if name == "tokviz":
        contents.update(_sources("tokviz.data"))  # a clone keeps it outside the package
    for path in installed.files or ():
        if path.parts[0].endswith(".dist-info") and path.name.startswith("LICENSE"):
            contents["/".join([f"{stem}.dist-info", *path.parts[1:]])] = path.read_binary()
    metadata = installed.read_text("METADATA") or installed.read_text("PKG-INFO") or ""
    contents[f"{stem}.dist-info/METADATA"] = metadata.encode()
    contents[f"{stem}.dist-info/WHEEL"] = _WHEEL.encode()
    contents[f"{stem}.dist-info/RECORD"] = _record(contents, f"{stem}.dist-info/RECORD")
    folder.mkdir(parents=True, exist_ok=True)
    wheel = folder / f"{stem}-py3-none-any.whl"
    with ZipFile(wheel, "w") as archive:
        for inner, data in contents.items():
            archive.writestr(ZipInfo(inner), data, ZIP_DEFLATED)  # undated, so that builds are alike
    return wheel
