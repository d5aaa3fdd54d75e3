"""Ids that are right, but for another text than the one at hand."""

import codecs
import unicodedata
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import partial
from typing import NamedTuple

from ..inspection.finding import Finding
from .case import Case, shared_start, spelled


class Alteration(NamedTuple):
    make: Callable[[str], str]
    how: str
    fix: str


def _misread(encoding: str, text: str) -> str:
    return text.encode(errors="replace").decode(encoding, errors="replace")


_LINE_ENDS = 'Read the text the same way on both sides. In Python, open(path, newline="") keeps its line ends.'
_LAST_NEWLINE = "Look at how the text is passed: echo and editors add a last newline, and $(...) takes it off."
_AS_UTF8 = "Read the text as UTF-8."
_UNCHANGED = "Hand the encoder the text unchanged, or make the same change on both sides."
_LOOK = "Print the text that reaches the encoder. If that is right, look at its normalizer and its vocabulary."
CHANGES = (
    Alteration(lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n"), "its lines end in CR LF", _LINE_ENDS),
    Alteration(lambda text: text.replace("\r\n", "\n"), "its lines end in LF alone", _LINE_ENDS),
    Alteration(lambda text: text + "\n", "it has a newline at its end", _LAST_NEWLINE),
    Alteration(lambda text: text + "\r\n", "it has CR LF at its end", _LAST_NEWLINE),
    Alteration(lambda text: text.removesuffix("\n"), "it lacks the last newline", _LAST_NEWLINE),
    Alteration(str.strip, "the whitespace at its ends is stripped", _UNCHANGED),
    Alteration(partial(_misread, "latin-1"), "its UTF-8 bytes were read as Latin-1", _AS_UTF8),
    Alteration(partial(_misread, "cp1252"), "its UTF-8 bytes were read as Windows-1252", _AS_UTF8),
    Alteration(
        lambda text: codecs.BOM_UTF8.decode() + text, "it starts with a byte order mark", "Read it as utf-8-sig."
    ),
    Alteration(str.lower, "it is in lower case", "Turn do_lower_case off, or whatever else lowers the text."),
    Alteration(
        lambda text: text.replace("\n", "\\n"), "it has a backslash and an n for a newline", "Unescape it first."
    ),
    Alteration(partial(unicodedata.normalize, "NFC"), "its accents are composed (NFC)", _UNCHANGED),
    Alteration(partial(unicodedata.normalize, "NFD"), "its accents are decomposed (NFD)", _UNCHANGED),
    Alteration(partial(unicodedata.normalize, "NFKC"), "it is normalized to NFKC", _UNCHANGED),
)
_COMPARED = 300  # characters, from the first difference on


def usual_change(case: Case) -> str | None:
    """The text after one of the usual accidents, if that is what the ids spell."""
    tok = case.tok
    theirs = spelled(tok, case.body)
    for other in dict.fromkeys(change.make(case.text) for change in CHANGES):
        if spelled(tok, tok.encode(other)) == theirs:
            return other if other and theirs != spelled(tok, tok.encode(case.text)) else None
    return None


def decoded(case: Case) -> str:
    return case.tok.decode(case.body, mark_unknown=True)


def likeness(case: Case) -> float:
    """From 0 to 1, how like the text the ids' own text is."""
    ours, theirs = case.tok.decode(case.tok.encode(case.text)), decoded(case)
    same = shared_start(ours, theirs)
    ours, theirs = ours[same : same + _COMPARED], theirs[same : same + _COMPARED]
    blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
    return 2 * (same + sum(block.size for block in blocks)) / max(1, 2 * same + len(ours) + len(theirs))


def looks_edited(case: Case) -> bool:
    """Whether the ids' text could be the text after an edit. One token in an unrelated one's place could not."""
    right, given = case.tok.encode(case.text), case.body
    special = set(case.tok.encoder.framing.outward(list(case.tok.encoder.lexicon.special)))
    if len({spelled(case.tok, [id for id in ids if id not in special]) for ids in (right, given)}) == 1:
        return False  # as with `s` for `##s`, or an end token too many
    start = shared_start(right, given)
    same_end = shared_start(right[start:][::-1], given[start:][::-1])
    ours, theirs = (spelled(case.tok, ids[start : len(ids) - same_end])[:_COMPARED].lower() for ids in (right, given))
    is_alike = (
        not (ours and theirs) or SequenceMatcher(None, ours.strip(), theirs.strip(), autojunk=False).ratio() >= 0.5
    )
    return is_alike and likeness(case) >= 0.75


def other_text_finding(case: Case, other: str) -> Finding:
    change = next((change for change in CHANGES if change.make(case.text) == other), None)
    how = f": {change.how}" if change else ""
    return Finding(
        "other-text",
        [(case.first_difference, case.first_difference + 1)],
        f"These are the ids of another text{how}.",
        change.fix if change else _LOOK,
        text=other,
    )
