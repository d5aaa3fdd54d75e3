"""Coloured tokens as running text. What all tokenizers agree on is drawn once, and it forks where they differ."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

import regex

from ..comparison.alignment import Alignment, Item, Position, Segment
from ..labels import hexed, number, reads_right_to_left, shorten, visible
from ..pipeline.normalizers import GRAPHEME
from ..pipeline.piece import Range
from ..pipeline.results import Tokenization
from ..schemes.ancestry import final_merge
from .markup import Content, Html, colour, div, join, letter, span, tag, when

GLYPH = regex.compile(r"\r|" + GRAPHEME.pattern)  # CR and LF may be two tokens, and there is no glyph to keep whole
RIGHT_TO_LEFT = regex.compile(r"[\p{bc=R}\p{bc=AL}]")
_JOINED = regex.compile(r"(?<=[\p{jt=D}\p{jt=C}]\p{jt=T}{0,4})[\p{jt=D}\p{jt=R}\p{jt=C}]")
_ROLES = {"unknown": "unknown token", "special": "special token", "fallback": "byte fallback"}


def details(tokens: Tokenization, item: Item) -> str:
    """What hovering says."""
    token, lexicon, id = item.token, tokens.lexicon, item.match.id
    where = f"characters {token.start}:{token.end}"
    if item.role == "gap":
        return f"lost: nothing matched {where}"
    facts = [shorten(token.label), f"id {token.id}", f"bytes {shorten(hexed(token.bytes), 60)}", where]
    if id in lexicon.scores:
        facts.append(f"score {number(lexicon.scores[id])}")
    elif id in lexicon.spellings and (last := final_merge(lexicon, id)):
        facts.append(f"rank {number(last.rank)}")
    return "   ".join([*facts, _ROLES.get(item.role, "")]).strip()


def with_breaks(label: str, count: int) -> Content:
    """A label that goes on to a new line after each of its first `count` line ends."""
    *ended, rest = label.split("↵", count)
    return ((line, "↵", tag("br")) for line in ended), rest


@dataclass
class Cell:
    """One tokenizer's tokens over a short range of text, with each glyph kept whole."""

    text: str
    start: int
    end: int
    items: list[Item]
    mode: str  # text, ids or bytes
    element: Callable[[Item, str, Content], Html]  # wraps what is drawn for a token, given its kind
    title: Callable[[Item], str]
    breaks_lines: bool = False

    def draw(self) -> Iterator[Content]:
        items = self.items
        if self.mode != "text":
            yield ((self._whole(item), " ") for item in items)  # the space parts them when they are copied
        elif items and self.text[self.start : self.end].isascii() and self.spells_the_text:
            yield ((self._whole(item), tag("wbr")) for item in items)
        else:
            yield from self._by_glyph()

    @property
    def spells_the_text(self) -> bool:
        own = self.text[self.start : self.end].encode(errors="replace")
        return b"".join(item.token.bytes for item in self.items) == own

    def _by_glyph(self) -> Iterator[Content]:
        owners: dict[int, list[Item]] = {}
        for item in sorted(self.items, key=lambda item: item.role == "gap"):
            for at in range(max(self.start, item.characters.start), min(self.end, item.characters.stop)):
                owners[at] = [item] if item.role == "gap" else [*owners.get(at, ()), item]
        glyphs = [
            (glyph.span(), list(dict.fromkeys(item for at in range(*glyph.span()) for item in owners.get(at, ()))))
            for glyph in GLYPH.finditer(self.text, self.start, self.end)
        ]
        inserted = [item for item in self.items if not item.characters]
        # A glyph that several tokens share stands alone; other neighbours with one owner run together.
        for _, group in groupby(glyphs, key=lambda glyph: glyph[0] if len(glyph[1]) > 1 else glyph[1]):
            run = list(group)
            (start, _), sharing = run[0]
            (_, end), _ = run[-1]
            while inserted and inserted[0].low.character <= start:
                yield self._whole(inserted.pop(0))
            yield self._glyphs(start, end, sharing), tag("wbr")
        yield map(self._whole, inserted)

    def _glyphs(self, start: int, end: int, sharing: list[Item]) -> Content:
        shown = self._connected(start, end, visible(self.text[start:end]))
        if not sharing:
            return span("removed", self._broken(shown, start, end), title="removed by design")
        if len(sharing) > 1:
            mark = when(RIGHT_TO_LEFT.search(shown), "\u200f")  # a box has no direction of its own
            strip = span("strip", (self.element(item, "share", None) for item in sharing))
            glyph = span("glyph", shown, title="\n".join(map(self.title, sharing)))
            return mark, span("shared", glyph, strip), mark
        (item,) = sharing
        if start <= item.characters.start and item.characters.stop <= end:
            return self._whole(item)
        return self.element(item, "token", self._broken(shown, start, end))

    def _whole(self, item: Item) -> Html:
        token, start, end = item.token, item.characters.start, item.characters.stop
        original = visible(self.text[start : min(end, start + 2000)])
        shown: Content
        if item.role == "gap":
            shown = self._broken(original, start, end)
        elif self.mode != "text":
            shown = str(token.id) if self.mode == "ids" else hexed(token.bytes)
        elif item.role == "unknown" and original != token.label:
            shown = token.label, tag("bdi", "was", original)
        elif RIGHT_TO_LEFT.search(original):
            shown = self._broken(self._connected(start, end, token.label), start, end)
        else:
            shown = self._broken(token.label, start, end)
        return self.element(item, "token", shown)

    def _broken(self, label: str, start: int, end: int) -> Content:
        return with_breaks(label, self.text.count("\n", start, end)) if self.breaks_lines else label

    def _connected(self, start: int, end: int, label: str) -> str:
        """Arabic letters keep their connected shapes across a token's edge."""
        before, after = (when(_JOINED.match(self.text, at), "\u200d") for at in (start, end))
        return before + label + after


# Segments gathered into what is drawn as one: whole glyphs, a word's neighbouring differences, and words.

LONGEST_FORK = 12  # characters, past which the next difference in a word gets a fork of its own
LONGEST_WORD = 30  # characters that are kept on one line


@dataclass
class Column:
    start: int
    end: int
    rows: list[list[Item]]
    differing: set[tuple[int, int]] = field(default_factory=set)  # the pairs of rows that differ in it


def columns_of(alignment: Alignment, start: int, end: int) -> list[Column]:
    """They cover that range of the text, with whatever every row removed."""
    text = alignment.text
    edges = {glyph.start() for glyph in GLYPH.finditer(text, max(0, start - 30), end + 30)} | {len(text)}
    columns: list[Column] = []

    def begin(at: int) -> None:
        columns.append(Column(at, at, [[] for _ in alignment.tokenizations]))

    def cover_removed(up_to: int) -> None:
        reached = columns[-1].end if columns else start
        if up_to > reached:
            if not columns or reached in edges:
                begin(reached)
            columns[-1].end = up_to

    for segment in alignment.segments:
        is_after = segment.low >= Position(end) and end < len(text)
        if is_after or (segment.end <= start and segment.low < Position(start)):
            continue
        cover_removed(segment.start)
        differing = {(a, b) for a, b, _ in alignment.pair_differences(segment)}
        at_an_edge = segment.low.inside == 0 and segment.start in edges
        if not columns or (at_an_edge and not (differing and _goes_on(text, columns[-1], segment))):
            begin(max(start - 100, segment.start))
        column = columns[-1]
        column.end = max(column.end, min(end + 100, segment.end))
        column.differing |= differing
        for items, more in zip(column.rows, segment.rows):
            items += [item for item in more if item.high.character >= column.start and item.low.character <= column.end]
    cover_removed(end)
    return columns


def _goes_on(text: str, column: Column, segment: Segment) -> bool:
    """Whether a difference belongs in the fork before it, so that a word of a script such as Hindi stays readable."""
    in_one_word = not any(character.isspace() for character in text[max(0, segment.start - 1) : segment.start + 1])
    is_short = segment.end - column.start <= LONGEST_FORK
    return bool(column.differing) and in_one_word and is_short and not text[column.start : segment.end].isascii()


def words_of(text: str, columns: list[Column]) -> Iterator[list[Column]]:
    """The columns in groups, each of which a line should not end inside. One with a line end stands alone."""
    word: list[Column] = []
    for column in columns:
        own = text[column.start : column.end]
        before = text[word[-1].start : word[-1].end] if word else ""
        if word and (own[:1].isspace() or "\n" in own or "\n" in before or (before.strip() and before[-1].isspace())):
            yield from _in_lines(word)
            word = []
        word.append(column)
    yield from _in_lines(word)


def _in_lines(word: list[Column]) -> Iterator[list[Column]]:
    """Chinese or Thai has no spaces, and may break anywhere."""
    if word and word[-1].end - word[0].start <= LONGEST_WORD:
        yield word
    else:
        yield from ([column] for column in word)


@dataclass
class Flow:
    alignment: Alignment
    window: Range
    mode: str = "text"  # or ids, or bytes
    all_rows: bool = False  # fork everywhere
    focus: float | None = None  # the place that is open in the player
    lit: Callable[[Item], str | None] | None = None  # a look for some tokens in place of their colour

    def __post_init__(self) -> None:
        self.text, self.tokenizations = self.alignment.text, self.alignment.tokenizations
        self.latest = [""] * len(self.tokenizations)  # the look of the last token drawn for each row

    def draw(self) -> Html:
        start, end = self.window
        words = words_of(self.text, columns_of(self.alignment, start, end))
        return div("flow", map(self._word, words), dir="auto", data_start=start, data_end=end)

    def _word(self, columns: list[Column]) -> Content:
        text = self.text[columns[0].start : columns[-1].end]
        drawn = join(map(self._column, columns))
        if "\n" in text:
            return span("", drawn)
        if self.mode != "text":
            return span("word", drawn), " "  # so that ids stay apart when they are copied
        # A box has no direction of its own, so marks on both sides give it its word's.
        if reads_right_to_left(text):
            return span("", "\u200f", span("word", drawn, dir="rtl"), "\u200f")
        if self.is_mixed and regex.search(r"\p{bc=L}", text):
            return span("", "\u200e", span("word", drawn, dir="ltr"), "\u200e")
        return span("word", drawn)

    @cached_property
    def is_mixed(self) -> bool:
        start, end = self.window
        return bool(RIGHT_TO_LEFT.search(self.text, start, end))

    def _column(self, column: Column) -> Content:
        groups = self._groups(column)
        if len(groups) == 1:
            cell = self._cell(column, groups[0])
            if self.mode == "text" and (cell.spells_the_text or not any(item.role != "gap" for item in cell.items)):
                return join(replace(cell, breaks_lines=True).draw())
            return self._between_lines(column, join(cell.draw()))
        rows = []
        for group in groups:
            letters = when(
                column.differing or not self.all_rows or column.start == self.window[0], " ".join(map(letter, group))
            )
            rows += [span("who", letters), span("tine", self._cell(column, group).draw())]
        return self._between_lines(column, span("fork differs" if column.differing else "fork", rows))

    def _between_lines(self, column: Column, drawn: Html) -> Content:
        """What cannot break at its line ends has them before it, or after it with the next line's indentation."""
        text = self.text[column.start : column.end]
        if "\n" not in text:
            return drawn
        leading = text[: len(text) - len(text.lstrip())].count("\n") if text.strip() else 0
        indentation = regex.search(r"\n([ \t]*)\Z", text)
        indent = span("indent", indentation[1]) if indentation and indentation[1] else None
        return [tag("br")] * leading, drawn, [tag("br")] * (text.count("\n") - leading), indent

    def _groups(self, column: Column) -> list[list[int]]:
        """The rows that can be drawn as one."""
        everyone = range(len(self.tokenizations))
        if self.all_rows:
            return [[row] for row in everyone]

        def is_blank(row: int) -> bool:
            return not any(item.is_loss or item.token.bytes.strip() for item in column.rows[row])

        def alike(a: int, b: int) -> bool:
            if self.mode == "text":
                # What one row removes by design is no difference, but the other's token is not both rows'.
                return (a, b) not in column.differing and is_blank(a) == is_blank(b)
            ours, theirs = (
                [item.token.id if self.mode == "ids" else item.token.bytes for item in column.rows[row]]
                for row in (a, b)
            )
            return ours == theirs

        groups: list[list[int]] = []
        for row in everyone:
            home = next((group for group in groups if all(alike(other, row) for other in group)), None)
            if home is None:
                groups.append([row])
            else:
                home.append(row)
        return groups

    def _cell(self, column: Column, group: list[int]) -> Cell:
        """Of rows that cut alike, the one that covers the most of the text as it was written stands for all."""
        own = self.text[column.start : column.end].encode(errors="replace")
        spelled = {row: b"".join(item.token.bytes for item in column.rows[row]) for row in group}
        shown = max(group, key=lambda row: (spelled[row] == own, bool(column.rows[row]), -row))
        respelled = len({data.strip() for data in spelled.values()}) > 1 or not all(column.rows[row] for row in group)
        others = [row for row in group if self.tokenizations[row].lexicon is not self.tokenizations[shown].lexicon]

        def title(item: Item) -> str:
            if not others:
                return details(self.tokenizations[shown], item)
            lines = (
                f"{letter(row)}: {details(self.tokenizations[row], each)}"
                for row in sorted([shown, *others])
                for each in column.rows[row]
                if each.low < item.high and each.high > item.low
            )
            return "\n".join(lines)

        def element(item: Item, kind: str, content: Content) -> Html:
            low, high = item.low.coordinate, item.high.coordinate
            classes = f"{kind} {self._look(item, group)}" + when(respelled, " respelled")
            if self.focus is not None and low <= self.focus < high:
                classes += " open"
            row = shown if len(group) < len(self.tokenizations) else None
            return span(classes, content, title=title(item), data_low=low, data_high=high, data_row=row)

        return Cell(self.text, column.start, column.end, column.rows[shown], self.mode, element, title)

    def _look(self, item: Item, group: list[int]) -> str:
        look = (self.lit and self.lit(item)) or colour(item.token.id, item.role, self.latest[group[0]])
        for row in group:
            self.latest[row] = look
        return look


def legend(names: Sequence[str], totals: Sequence[str]) -> Html:
    """Each tokenizer is named here, once. Everywhere else it is a letter."""
    several = len(names) > 1
    return div(
        "",
        (
            span("total", (span("letter", letter(row)), " ") if several else None, tag("b", "", name), f": {total}")
            for row, (name, total) in enumerate(zip(names, totals))
        ),
    )


def details_line(clickable: bool = True) -> Html:
    return div(
        "details", data_idle="Hover over a token for its details" + ("; click it for its steps." if clickable else ".")
    )
