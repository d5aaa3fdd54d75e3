"""A result as one self-contained page."""

import json
import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from math import ceil

from ..comparison.alignment import Alignment
from ..comparison.chunks import next_boundary, with_steps
from .flow import details_line
from .markup import Content, Html, asset, div, join, left_out, tag, within_size
from .player import Place, player
from .static import token_rows

MAX_CHARACTERS = 10_000
MAX_PAGE = 2_800_000  # bytes

_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}</title><style>:root {{ color-scheme: light dark; }} body {{ max-width: 1100px; margin: min(24px, 1vw) auto; }}
{css}</style></head><body>{body}<script type="module">{script}</script></body></html>
"""  # noqa: E501


def page(title: str, body: Content) -> bytes:
    css = asset("views/drawing.css", "views/controls.css")
    script = asset("views/hover.js", "views/player.js", "views/page.js")
    return _PAGE.format(title=join(title), css=css, body=div("view live", body), script=script).encode()


def playable(whole: Alignment) -> Content:
    """Tokens, with the steps of as many places as the page has room for."""
    tokens, share = within_size(lambda: join(token_rows(whole, MAX_CHARACTERS)), MAX_PAGE // 2)
    limit = ceil(share * MAX_CHARACTERS)
    end = next_boundary([row.encoder for row in whole.tokenizations], whole.text, 0, limit + 200)
    alignment = Alignment([with_steps(row, end) for row in whole.tokenizations]).near((0, limit))
    # With no kernel to draw a player on demand, each is drawn now: the differences first, then from the start.
    places = {segment.low.coordinate: segment.high.coordinate for segment in (*alignment.disputed, *alignment.segments)}
    room = MAX_PAGE - len(tokens.encode())
    players: dict[Html, list[list[float]]] = {}
    drawn: dict[object, Html] = {}
    for low, high in places.items():
        key = Place(alignment, low, range(len(alignment.tokenizations))).key
        if key not in drawn:
            drawn[key] = Html(re.sub(r' data-key="[^"]*"', "", player(alignment, low)))  # equal words then share one
        html = drawn[key]
        room -= 30 if html in players else 100 + len(html.encode())
        if room < 0:
            break
        players.setdefault(html, []).append([low, high])
    sections = (
        tag("section", "", html, data_spans=spans, hidden=at > 0) for at, (html, spans) in enumerate(players.items())
    )
    missing = len(places) - sum(map(len, players.values()))
    return (
        div("scrolling", Html(tokens)),
        details_line(),
        sections,
        div("note unsaved", "The steps for this place were left out of the page.", hidden=True),
        left_out(missing, "places have steps that are", "save a shorter text"),
    )


def as_changes(slides: Iterable[Html], room: int = MAX_PAGE) -> tuple[Html, int]:
    """As many of these slides as fit, in JSON, and how many that is. page.js turns each back into its HTML.

    A slide is a list of new HTML, and of [start, end] for each run of blocks and words taken from the slide before.
    """
    encoded: list[str] = []
    previous: list[str] = []
    for slide in slides:
        parts = re.split('(?=<div|<span class="tv-word")', slide)[1:]
        changes = [
            [start, end] if kind == "equal" else "".join(parts[first:last])
            for kind, start, end, first, last in SequenceMatcher(None, previous, parts, autojunk=False).get_opcodes()
        ]
        written = json.dumps(changes, ensure_ascii=False, separators=(",", ":")).replace("</", "<\\/")
        room -= len(written.encode())
        if room < 0:
            break
        encoded.append(written)
        previous = parts
    return tag("script", "changes", Html(f"[{','.join(encoded)}]"), type="application/json"), len(encoded)
