"""A result as one self-contained page."""

from ..analysis.comparison import Comparison
from .markup import Content, Html, asset, div, join, left_out, tag
from .player import player
from .rows import coordinate, details_line
from .static import token_rows

MAX_CHARACTERS, MAX_PLAYERS = 10_000, 200

_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}</title><style>:root {{ color-scheme: light dark; }} body {{ max-width: 1100px; margin: 24px auto; }}
{css}</style></head><body>{body}<script type="module">{script}</script></body></html>
"""  # noqa: E501


def page(title: str, body: Content) -> bytes:
    css, script = asset("drawing.css", "controls.css"), asset("hover.js", "player.js", "page.js")
    return _PAGE.format(title=join(title), css=css, body=div("view live", body), script=script).encode()


def playable(whole: Comparison) -> Content:
    """Tokens with every frame that a reader could step to."""
    comparison = Comparison([tokens._near((0, MAX_CHARACTERS)) for tokens in whole.tokenizations])
    differences = [coordinate(each._segment.low) for each in comparison.differences][:MAX_PLAYERS]
    # With no kernel to draw a player on demand, each is drawn now: the differences first, then from the start.
    places = list(dict.fromkeys([*differences, *(coordinate(each.low) for each in comparison._segments)]))
    players: dict[Html, list[float]] = {}
    for place in places[:MAX_PLAYERS]:
        players.setdefault(player(comparison, place), []).append(place)
    ends = {coordinate(each.low): coordinate(each.high) for each in comparison._segments}
    return (
        div("scrolling", token_rows(whole, MAX_CHARACTERS)),
        details_line(),
        (
            tag("section", "", html, data_spans=[[low, ends[low]] for low in lows], hidden=bool(at))
            for at, (html, lows) in enumerate(players.items())
        ),
        left_out(len(places) - sum(map(len, players.values())), "places have steps that are", "save a shorter text"),
    )
