"""The explorer: type a text, see it under several tokenizers, and step through any piece."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import combinations, count
from typing import Any

from ..comparison.alignment import Alignment
from ..comparison.incremental import IncrementalComparison
from ..errors import checked_text
from ..formats.loading import Loadable, load
from ..labels import plural
from ..pipeline.piece import Range
from ..pipeline.results import Counts
from ..tokenizer import Tokenizer
from ..views.flow import Flow, details_line
from ..views.markup import Content, div, join, note, span
from ..views.player import player, segment_at
from ..views.static import token_rows
from .explorer_controls import EXAMPLE, EXAMPLES, Shelved, ShownChat, has_template, landmarks, navigation, pills
from .widget import Widget, choice, menu, picker, region, text_box, typed, within_limit

IN_VIEW = 240  # characters that are taken to fit in view, until the browser says otherwise
MOST_IN_VIEW = 5000
STILL = 400  # characters in the picture for a reader with no kernel
AT_ONCE, PER_REQUEST = 0.015, 0.05  # seconds of counting: with each edit, and each time the browser asks for more


class Explorer(Widget):
    """Set `text` to change what it shows."""

    text = typed()
    _mode = typed("text")
    _layout = typed("forks")
    _kind = typed("text")

    def __init__(self, text: str, tokenizers: Sequence[Tokenizer]) -> None:
        super().__init__(text=within_limit(text))
        self._numbers = count()  # a tokenizer keeps its number when others are removed
        self._shelf: dict[int, Shelved] = {}
        self._comparison = IncrementalComparison([])
        for tok in tokenizers:
            self._add(tok)
        self._view = 0, IN_VIEW
        self._caret_moved = self._is_scrolling = False
        self._focus: float | None = None  # the place that is open in the player; None lets the explorer choose
        self._pair: tuple[int, int] | None = None  # the two that the user asked about
        self._row: int | None = None  # the one whose token was clicked
        self._followed = 0.0, 0  # the place to scroll to, and how often that was asked for
        # While it counts, the same pictures are asked for again and again.
        self._near = lru_cache(maxsize=2)(Alignment.near)
        self._flow = lru_cache(maxsize=1)(lambda *arguments: Flow(*arguments).draw())
        self._chat = lru_cache(maxsize=1)(ShownChat)
        self._player = lru_cache(maxsize=1)(player)
        box = text_box("text", "Type or paste a text", rows=1)
        top = div("top", span("last", choice("read as", "_kind", ["text", "chat"])), box, data_follows_caret=True)
        examples = menu("examples", "example", {name: name for name in EXAMPLES})
        shown = choice("show", "_mode", ["text", "ids", "bytes"]), choice("as", "_layout", ["forks", "rows"])
        scroller = div("scrolling", div(""), region("rows"), div(""), data_scrolls=True, tabindex=-1)
        # For the Tab key, the player follows the text box. The style sheet shows what is marked "last" further on.
        self._start(
            div(
                "explorer",
                top,
                region("player", "last"),
                div("tools", region("tools", "contents"), picker("+ tokenizer", "add")),
                region("error", role="alert"),
                region("chat"),
                div("reader", scroller, region("map")),
                div("foot", details_line(), span("group", examples, shown)),
            )
        )

    def _changed(self, change: Any) -> None:
        if change.name in ("text", "_caret", "_kind"):
            self._focus = self._row = None
            self._caret_moved = True
        if (change.name, change.new) == ("_kind", "chat"):
            self._begin_chat()
        if change.name == "_kind":
            self._compare_anew()
        super()._changed(change)

    def _begin_chat(self) -> None:
        """With something to show: a tokenizer that has a template, and messages in place of an example text."""
        if not any(has_template(each.tok) for each in self._shelf.values()):
            self._add(load("smollm2"))
        if self.text in ("", *EXAMPLES.values()):
            self.text = EXAMPLE

    @property
    def _active(self) -> dict[int, Shelved]:
        """In a chat, the tokenizers that have no template step aside."""
        return {at: each for at, each in self._shelf.items() if self._kind != "chat" or has_template(each.tok)}

    def _shown_chat(self) -> ShownChat | None:
        tokenizers = tuple(each.tok for each in self._active.values())
        return self._chat(within_limit(self.text), tokenizers) if self._kind == "chat" else None

    def _shown_text(self) -> str:
        chat = self._shown_chat()
        return within_limit(chat.chat.text if chat else self.text)

    def _go_to(self, place: float) -> None:
        """Bring a place into view, and scroll no further than that needs."""
        first, size = self._view
        if not first <= place < first + size:
            self._view = max(0, int(place) - size // 2), size
        self._followed = place, self._followed[1] + 1

    def _on_example(self, name: str) -> None:
        self.text, self._caret = EXAMPLES[name], 0

    def _on_add(self, source: str) -> None:
        self._add(load(source))

    def _on_switch(self, value: str) -> None:
        number, name = value.split(":", 1)
        self._add(self._shelf[int(number)].tok.using(name))

    def _add(self, tok: Tokenizer) -> None:
        self._shelf[next(self._numbers)] = Shelved(tok, tok.offered())
        self._compare_anew()

    def _on_remove(self, number: str) -> None:
        self._shelf.pop(int(number), None)
        self._compare_anew()

    def _compare_anew(self) -> None:
        self._comparison = IncrementalComparison([each.tok for each in self._active.values()])
        self._pair = self._row = None

    def _on_copy(self, number: str) -> dict[str, str]:
        tok = self._shelf[int(number)].tok
        chat = self._shown_chat()
        ids = chat.chats[chat.tokenizers.index(tok)].ids if chat else tok.encode(self._shown_text())
        name = re.sub(r"\W+", "-", tok.name).strip("-")
        return {"name": f"{name}-ids.json", "text": json.dumps(ids), "about": f"{plural(len(ids), 'id')} of {tok.name}"}

    _on_download = _on_copy

    def _on_open(self, value: str) -> None:
        place, _, row = value.partition(" ")
        self._focus, self._row = float(place), int(row) if row else None
        if self._row is not None and self._pair and self._row not in self._pair:
            self._pair = None
        self._go_to(self._focus)

    def _on_pair(self, value: str) -> None:
        a, b = map(int, value.split())
        self._pair = a, b

    def _on_view(self, value: str) -> None:
        first, size = map(int, value.split())
        self._view = first, max(100, min(size, MOST_IN_VIEW))
        self._is_scrolling = True

    def _on_count(self, _: str) -> None:
        self._comparison.advance(PER_REQUEST)

    def _around(self, first: int, size: int) -> tuple[Alignment, Range]:
        """What is drawn for a view of the text. It starts and ends between words, where the text has any."""
        text = self._comparison.text
        spare = size if self._is_scrolling else size // 4  # so that scrolling on finds it drawn
        start = max(0, min(first, len(text) - size) - spare)
        end = min(len(text), start + size + 2 * spare)
        start -= start % 50  # it then stays where it is while a few letters are typed
        if start > 0:
            start = max(start - 40, text.rfind(" ", 0, start), 0)
        if end < len(text):
            end = text.find(" ", end) if " " in text[end : end + 40] else end
        whole = self._comparison.around(start, end)
        return self._near(whole, (start - 100, end + 100)), (start, end)

    def _choose_focus(self, alignment: Alignment, caret: int) -> float:
        """The last difference before the caret, or else the first, if it is in view. Else the caret's token."""
        first, size = self._view
        places = [each.low.coordinate for each in alignment.disputed if first <= each.start < first + size]
        before = [place for place in places if caret - 80 < place < caret]
        if before:
            return before[-1]
        return places[0] if places and caret == 0 else float(max(0, caret - 1))

    def _chosen_rows(self, alignment: Alignment, focus: float) -> Sequence[int]:
        """Two tokenizers are stepped at a time: those asked for, or else two that differ here."""
        if len(alignment.tokenizations) <= 2 or not alignment.segments:
            return range(len(alignment.tokenizations))
        if self._pair:
            return self._pair
        differing = [(a, b) for a, b, _ in alignment.pair_differences(segment_at(alignment, focus))]
        pairs = [*differing, *combinations(range(len(alignment.tokenizations)), 2)]
        return next((pair for pair in pairs if self._row in pair), pairs[0])

    def _tools(self) -> Content:
        return pills(self._active, self._totals)

    def _draw(self) -> Mapping[str, Content]:
        comparison = self._comparison
        self._totals: list[Counts] | None = []  # if drawing fails, there are none; None while they are being counted
        if not self._shelf:
            return {"player": note("Add a tokenizer to begin.")}
        chat = self._shown_chat()
        aside = [each.tok for at, each in self._shelf.items() if at not in self._active]
        if chat and not chat.is_one_text:
            self._totals = [each.counts for each in chat.chats]
            return {"player": chat.one_by_one(), "chat": chat.summary(aside)}
        comparison.edit(self._shown_text())
        comparison.advance(AT_ONCE, at_least_one=comparison.is_one_chunk)
        self._totals = list(comparison.counts) if comparison.done else None
        caret = chat.place_of(self._caret) if chat else min(self._caret, len(self.text))
        if self._caret_moved:
            self._caret_moved = self._is_scrolling = False
            self._go_to(max(0, caret - 1))
        alignment, window = self._around(*self._view)
        if self._focus is None:
            self._focus = self._choose_focus(alignment, caret)
        focus = self._focus
        tokens = self._flow(alignment, window, self._mode, self._layout == "rows", focus, chat.look if chat else None)
        place, times = self._followed if self._followed[1] else (focus, 0)
        rows = div("", tokens, data_length=len(comparison.text), data_follow=f"{place} {times}")
        if not window[0] <= focus <= window[1]:  # the user has scrolled away from it
            alignment, _ = self._around(max(0, int(focus) - 60), 120)
        chosen = self._chosen_rows(alignment, focus)
        moves = join(navigation(comparison, alignment, focus, chosen))
        steps = self._player(alignment, focus, moves, rows=tuple(chosen))
        return {
            "rows": rows,
            "map": landmarks(comparison, focus),
            "player": steps,
            "chat": chat.summary(aside) if chat else None,
        }

    def _still(self) -> Content:
        if not self._shelf:
            return None
        if (chat := self._shown_chat()) and not chat.is_one_text:
            return chat.one_by_one()
        rows = [each.tok.tokenize(self._shown_text()) for each in self._active.values()]
        alignment, _ = self._around(0, STILL)
        focus = next((each.low.coordinate for each in alignment.disputed), 0)
        steps = player(alignment, focus, rows=self._chosen_rows(alignment, focus), live=False)
        return token_rows(Alignment(rows), STILL), steps

    def __repr__(self) -> str:
        return f"<Explorer: {plural(len(self._shelf), 'tokenizer')} on {plural(len(self.text), 'character')}>"


def explore(text: str = "The otters swam gracefully", *tokenizers: Loadable) -> Explorer:
    """The explorer. With no tokenizers, it sets GPT-2 beside a greedy trie over GPT-2's vocabulary."""
    chosen = [load(each) for each in tokenizers] or [load("gpt2"), load("gpt2").using("greedy-trie")]
    return Explorer(checked_text(text), chosen)
