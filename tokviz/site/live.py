"""The front page's Python. worker.js hands it the page's messages, so the explorer runs with no kernel or notebook."""

import csv
import hashlib
import io
import json
import re
from base64 import urlsafe_b64encode
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlencode
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from ..errors import TokvizError, one_of
from ..formats.loading import BUNDLED, load
from ..switches import find_switch
from ..views.markup import Content
from ..widgets.explorer import Explorer
from ..widgets.widget import within_limit

# MERGED: What a link to the front page carries: `#text=Hello&tokenizer=gpt2+greedy-trie&tokenizer=bert`.
#
# Anyone can write a link, so it only ever picks from the explorer's menus. It names no file, and gives no pattern.

MOST_TOKENIZERS = 8


class Link(NamedTuple):
    text: str = "The otters swam gracefully"
    tokenizers: tuple[str, ...] = ("gpt2", "gpt2+greedy-trie")
    kind: str = "text"

    def written(self) -> str:
        """The text comes first, as mail programs leave a full stop at the end out of a link."""
        fields = [("text", self.text), *(("tokenizer", each.replace("+", " ")) for each in self.tokenizers)]
        if self.kind != "text":
            fields.append(("as", self.kind))
        return urlencode(fields, errors="surrogatepass")


def _checked_tokenizer(written: str) -> str:
    name, *switches = re.split(r"[ +]+", written.strip())  # in a link, + is also how a space is written
    one_of("bundled tokenizer", name, BUNDLED)
    for each in switches:
        switch = find_switch(each)
        if switch.values:
            one_of(f"choice of {switch.name}", each.partition("=")[2], switch.values)
    return "+".join([name, *switches])


def read_link(query: str) -> Link:
    """What it leaves out is as on the plain front page. Fields that others add to a link are passed over."""
    try:
        fields = parse_qs(query, keep_blank_values=True, errors="surrogatepass")
    except UnicodeDecodeError:
        raise TokvizError("It is cut off, or its text is not UTF-8.") from None
    plain = Link()
    tokenizers = fields.get("tokenizer", plain.tokenizers)
    if len(tokenizers) > MOST_TOKENIZERS:
        raise TokvizError(f"A link takes up to {MOST_TOKENIZERS} tokenizers.")
    return Link(
        within_limit(fields.get("text", [plain.text])[0]),
        tuple(map(_checked_tokenizer, tokenizers)),
        one_of("way to read a text", fields.get("as", [plain.kind])[0], ("text", "chat")),
    )


# MERGED: The Python packages that a browser gets: some from Pyodide, and the rest as wheels in the site.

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


Message = dict[str, Any]


@contextmanager
def _after_fetching() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError:
        raise TokvizError("A package for this could not be fetched. Check your connection, and try again.") from None


class PageExplorer(Explorer):
    """It returns what it would send to a notebook."""

    def __init__(self, link: Link) -> None:
        self._sent: list[Message] = []
        with _after_fetching():
            super().__init__(link.text, [load(each) for each in link.tokenizers])
        self._kind = link.kind

    def send(self, content: Message, buffers: object = None) -> None:
        self._sent.append(content)

    def _on_add(self, source: str) -> None:
        with _after_fetching():
            super()._on_add(source)

    def _draw(self) -> Mapping[str, Content]:
        with _after_fetching():
            return super()._draw()

    def picture(self) -> Content:
        return self._still()

    def link(self) -> Link:
        tokenizers = (each.tok for each in self._shelf.values())
        return Link(self.text, tuple("+".join([each.source, *each.switches]) for each in tokenizers), self._kind)

    def answer(self, message: Message) -> Message:
        """Only what Python changed goes back, as the user may have typed on in the meantime."""
        self._sent = []
        names = ["_regions", *self._bound]
        known = self.get_state(names) | message.get("state", {})
        if "state" in message:
            self.set_state(message["state"])
        else:
            self._act(message["action"], message["value"])
        changed = {name: value for name, value in self.get_state(names).items() if value != known[name]}
        return {"state": changed, "sent": self._sent}


def _packages_for(tokenizers: Sequence[str], kind: str) -> list[str]:
    packages: list[str] = []
    if any(each.strip().startswith("t5") for each in tokenizers):
        packages += FOR_T5
    if kind == "chat":
        packages += FOR_CHAT
    return packages


class FrontPage:
    """`fetch` loads packages from Pyodide's download."""

    def __init__(self, fetch: Callable[[list[str]], Awaitable[object]]) -> None:
        self.fetch = fetch

    async def _open(self, query: str) -> Message:
        problem = None
        try:
            link = read_link(query)
            await self.fetch(_packages_for(link.tokenizers, link.kind))
            self.explorer = PageExplorer(link)
        except TokvizError as error:
            problem = f"This link could not be opened, so here is the usual example. {error}"
            self.explorer = PageExplorer(Link())
        return {"state": self.explorer.get_state(), "problem": problem}

    async def _pass_on(self, message: Message) -> Message:
        added = [message["value"]] if message.get("action") == "add" else []
        if packages := _packages_for(added, message.get("state", {}).get("_kind", self.explorer.link().kind)):
            await self.fetch(packages)
        return self.explorer.answer(message)

    async def receive(self, written: str) -> str:
        """JSON in and out: a link to open, then new values of controls, or an action."""
        message = json.loads(written)
        reply = await (self._open(message["open"]) if "open" in message else self._pass_on(message))
        return json.dumps({**reply, "link": self.explorer.link().written()})
