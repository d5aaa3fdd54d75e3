"""A result as one self-contained page."""

from functools import singledispatch
from os import PathLike
from pathlib import Path

from ..analysis.comparison import Comparison
from ..formats.saving import write_atomically
from ..tokens import Tokenization
from ..trace import Trace
from .markup import Content, Html, asset, div, left_out, tag
from .player import player
from .rows import coordinate
from .static import token_rows

MAX_CHARACTERS, MAX_PLAYERS = 20_000, 200

_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}</title><style>:root {{ color-scheme: light dark; }} body {{ max-width: 1100px; margin: 24px auto; }}
{css}</style></head><body>{body}<script type="module">{script}</script></body></html>
"""  # noqa: E501


def save_page(result: object, path: str | PathLike[str]) -> None:
    page = _PAGE.format(
        title=f"tokviz: {type(result).__name__.lower()}",
        css=asset("drawing.css", "controls.css"),
        body=div("view live", playable(result)),
        script=asset("hover.js", "player.js", "page.js"),
    )
    write_atomically({Path(path): page.encode()})


@singledispatch
def playable(result: object) -> Content:
    """A result with every frame that a reader could step to."""
    raise NotImplementedError(type(result))


@playable.register
def _comparison(whole: Comparison) -> Content:
    comparison = Comparison([tokens._near((0, MAX_CHARACTERS)) for tokens in whole.tokenizations])
    differences = [coordinate(each._segment.low) for each in comparison.differences][:MAX_PLAYERS]
    # With no kernel to draw a player on demand, each is drawn now: the differences first, then from the start.
    places = list(dict.fromkeys([*differences, *(coordinate(each.low) for each in comparison._segments)]))
    players: dict[Html, list[float]] = {}
    for place in places:
        if len(players) >= MAX_PLAYERS:
            break
        players.setdefault(player(comparison, place), []).append(place)
    ends = {coordinate(each.low): coordinate(each.high) for each in comparison._segments}
    return (
        div("scrolling", token_rows(whole, MAX_CHARACTERS)),
        div("details", data_idle="Hover over a token for its details; click it to see its steps."),
        (
            tag("section", "", html, data_spans=[[low, ends[low]] for low in lows], hidden=bool(at))
            for at, (html, lows) in enumerate(players.items())
        ),
        left_out(len(places) - sum(map(len, players.values())), "places have steps that are", "save a shorter text"),
    )


@playable.register
def _tokenization(tokens: Tokenization) -> Content:
    return playable(Comparison([tokens]))


@playable.register
def _trace(trace: Trace) -> Content:
    return playable(trace.tokens)
