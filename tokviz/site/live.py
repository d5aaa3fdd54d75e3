"""The front page's Python. worker.js hands it the page's messages, so the explorer runs with no kernel or notebook."""

import json
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlencode

from ..errors import TokvizError, one_of
from ..formats.loading import BUNDLED, load
from ..switches import find_switch
from ..views.flow import MODES
from ..views.markup import Content
from ..widgets.explorer import KINDS, LAYOUTS, Explorer
from ..widgets.widget import within_limit
from .packages import FOR_CHAT, FOR_T5

MOST_TOKENIZERS = 8
LONGEST_LINK = 100_000  # characters; browsers refuse far longer addresses


class Link(NamedTuple):
    """What a link to the front page carries: `#text=Hello&tokenizer=gpt2+greedy-trie&tokenizer=bert`.

    Anyone can write a link, so it only ever picks from the explorer's menus. It names no file, and gives no pattern.
    """

    text: str = "The otters swam gracefully"
    tokenizers: tuple[str, ...] = ("gpt2", "gpt2+greedy-trie")
    kind: str = "text"
    show: str = "ids"
    layout: str = "rows"
    at: str = ""  # the place that is open, and the rows that are asked about there

    def written(self) -> str:
        """The text comes first, as mail programs leave a full stop at the end out of a link."""
        fields = [("text", self.text), *(("tokenizer", each.replace("+", " ")) for each in self.tokenizers)]
        others = zip(("as", "show", "layout", "at"), self[2:], Link()[2:])
        fields += [(name, value) for name, value, usual in others if value != usual]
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
    """What it leaves out is as on the plain front page. Fields that others add to a link are ignored."""
    try:
        fields = parse_qs(query, keep_blank_values=True, errors="surrogatepass")
    except UnicodeDecodeError:
        raise TokvizError("It is cut off, or its text is not UTF-8.") from None
    plain = Link()
    tokenizers = fields.get("tokenizer", plain.tokenizers)
    if len(tokenizers) > MOST_TOKENIZERS:
        raise TokvizError(f"A link takes up to {MOST_TOKENIZERS} tokenizers.")
    at = fields.get("at", [plain.at])[0]
    if not re.fullmatch(r"(-?[0-9]{1,6}(\.[0-9]+)?( [0-9]){0,2})?", at):
        raise TokvizError(f"{at!r:.40} is not a place in the text.")
    return Link(
        within_limit(fields.get("text", [plain.text])[0]),
        tuple(map(_checked_tokenizer, tokenizers)),
        one_of("way to read a text", fields.get("as", [plain.kind])[0], KINDS),
        one_of("way to show tokens", fields.get("show", [plain.show])[0], MODES),
        one_of("layout", fields.get("layout", [plain.layout])[0], LAYOUTS),
        at,
    )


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
        self.set_state({"_kind": link.kind, "_mode": link.show, "_layout": link.layout})
        if link.at:
            self._act("open", link.at)

    def send(self, content: Message, buffers: object = None) -> None:
        self._sent.append(content)

    def _on_load(self, source: str) -> None:
        with _after_fetching():
            super()._on_load(source)

    def _draw(self) -> Mapping[str, Content]:
        with _after_fetching():
            return super()._draw()

    def picture(self) -> Content:
        return self._still()

    def link(self) -> Message:
        """The link to what is shown or, if this page would not open that, why there is none."""
        tokenizers = tuple("+".join([tok.source, *tok.switches]) for tok in self._shelf.values())
        at = " ".join(map(str, (self._focus or 0, *self._asked))).replace(".0 ", " ").removesuffix(".0")
        written = Link(self.text, tokenizers, self._kind, self._mode, self._layout, at).written()
        try:
            if not tokenizers or len(written) > LONGEST_LINK:
                raise TokvizError("The text is too long." if tokenizers else "It needs a tokenizer.")
            read_link(written)
        except TokvizError as error:
            return {"link": "", "noLink": f"A link cannot carry this. {error}"}
        return {"link": written}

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


def _packages_for(tokenizers: Sequence[str], kind: str | None) -> list[str]:
    has_t5 = any(each.startswith("t5") for each in tokenizers)
    return [*(FOR_T5 if has_t5 else ()), *(FOR_CHAT if kind == "chat" else ())]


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
        added = [message["value"]] if message.get("action") == "load" else []
        await self.fetch(_packages_for(added, message.get("state", {}).get("_kind")))
        return self.explorer.answer(message)

    async def receive(self, written: str) -> str:
        """JSON in and out: a link to open, then new values of controls, or an action."""
        message = json.loads(written)
        reply = await (self._open(message["open"]) if "open" in message else self._pass_on(message))
        return json.dumps(reply | self.explorer.link())
