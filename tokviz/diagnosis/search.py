"""Finding the fewest mistakes that reproduce a program's ids."""

import re
import sys
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from ..core.memo import Memo, PieceCache
from ..engine.quick import QuickWalk
from ..engine.switches import Inapplicable
from ..mistakes.framing import ADD_BOS, ADD_EOS, SHIFT, faulty
from ..schemes.scheme import Scheme
from ..schemes.wrapper import Wrapper
from ..switches import find_switch
from ..tokenizer import Tokenizer
from .case import Causes
from .envelopes import Envelope, envelopes, is_truncated, padding_in
from .two_parts import WAYS, Seam, encode_in_parts, find_seam

MAX_CAUSES = 3
Cases = Mapping[str, list[int]]  # texts, and the ids that the program gave


class Fit(NamedTuple):
    """One way to get exactly the program's ids."""

    inner: Causes  # the switches that change how the text is encoded
    envelope: Envelope
    shift: Causes = ()
    ends: tuple[str, ...] = ()  # "padded", "truncated", or both
    seam: Seam | None = None
    other_text: str | None = None
    parts: str | None = None  # one of the WAYS

    @property
    def causes(self) -> Causes:
        return (*self.inner, *self.envelope.causes, *self.shift)

    @property
    def finding_count(self) -> int:
        return len(self.ends) + sum(each is not None for each in (self.seam, self.other_text, self.parts))

    @property
    def cost(self) -> int:
        return len(self.inner) + self.envelope.cost + len(self.shift) + self.finding_count

    @property
    def is_sweeping(self) -> bool:
        """A switch that changes several stages fits many a short text by chance."""
        return any(len(find_switch(name).stages) > 1 for name in self.inner)


def _make_up(scheme: Scheme) -> tuple[object, ...]:
    inner = _make_up(scheme.inner) if isinstance(scheme, Wrapper) else ()
    return (type(scheme), scheme.lexicon, *inner)


class Search:
    """Framing, padding and shifts are plain arithmetic, so only the other switches need the text encoded again."""

    def __init__(self, tok: Tokenizer, framed: bool = False) -> None:
        self.tok = tok
        offered = tok.variant.offered()
        self.envelopes = envelopes(tok, framed, offered)
        self.inner = [name for name in offered if find_switch(name) not in (ADD_BOS, ADD_EOS, SHIFT)]
        self.walks = Memo(self._walk)
        self.ids = Memo(self._ids)
        self.shared: dict[object, PieceCache[tuple[int, ...]]] = {}

    def fits(self, cases: Cases, most: int = MAX_CAUSES) -> list[Fit]:
        """Every fit of the lowest cost, if that is at most `most`."""
        found: list[Fit] = []
        for size in range(most + 1):
            if found and size > found[0].cost:
                break
            for inner in self._sets(size):
                found += (
                    fit for fit in self._fits_with(inner, cases) if fit.cost <= most and _has_evidence(fit, cases)
                )
            found.sort(key=lambda fit: fit.cost)
        return [fit for fit in found if fit.cost == found[0].cost]

    def _sets(self, size: int) -> Iterator[Causes]:
        """Switches that change one stage do not combine."""
        stages = {name: find_switch(name).stages for name in self.inner}
        for names in combinations(self.inner, size):
            changed = [stage for name in names for stage in stages[name]]
            if len(changed) == len(set(changed)):
                yield names

    def _walk(self, causes: Causes) -> QuickWalk | None:
        try:
            encoder = self.tok.using(*causes).encoder
        except Inapplicable:
            return None
        walk = QuickWalk(encoder)
        # Hundreds of encoders differ only in how they cut out chunks, and so can share the work on each.
        walk.ids_of_chunk.MAX_PIECE = sys.maxsize
        later_stages = (walk.late_splitters, encoder.spelling, _make_up(encoder.scheme))
        walk.ids_of_chunk = self.shared.setdefault(later_stages, walk.ids_of_chunk)
        return walk

    def _ids(self, key: tuple[QuickWalk, str]) -> list[int]:
        walk, text = key
        return self.tok.encoder.framing.outward(walk.ids(text))

    def _fits_with(self, inner: Causes, cases: Cases) -> Iterator[Fit]:
        walk = self.walks[inner]
        if walk is None:
            return
        for envelope in self.envelopes:
            if len(inner) + envelope.cost > MAX_CAUSES:
                continue
            if (ends := self._ends(walk, envelope, cases)) is not None:
                yield Fit(inner, envelope, ends=ends)
            elif len(inner) < MAX_CAUSES and (shift := self._shift(walk, envelope, cases)):
                yield Fit(inner, envelope, shift=(shift,))
            elif not inner and (way := self._way(walk, envelope, cases)):
                yield Fit(inner, envelope, parts=way)
            elif len(inner) <= 1 and len(cases) == 1:
                ((text, given),) = cases.items()
                body = envelope.inside(given)
                seam = find_seam(self.tok.using(*inner), text, self.ids[walk, text], body) if body else None
                if seam and seam.is_telling:
                    yield Fit(inner, envelope, seam=seam)

    def _ends(self, walk: QuickWalk, envelope: Envelope, cases: Cases) -> tuple[str, ...] | None:
        """What must have happened at the ends of the ids, or None if nothing there explains them."""
        seen: set[str] = set()
        for text, given in cases.items():
            body = self.ids[walk, text]
            right = envelope.around(body)
            if padding_in(self.tok, given, right):
                seen.add("padded")
            elif is_truncated(given, body, envelope):
                seen.add("truncated")
            elif given != right:
                return None
        return tuple(sorted(seen))

    def _way(self, walk: QuickWalk, envelope: Envelope, cases: Cases) -> str | None:
        """The way to encode the texts in parts that gives the ids, if one does."""
        for way, cut in WAYS.items():
            pairs = (
                (encode_in_parts(lambda part: self.ids[walk, part], way, text), ids) for text, ids in cases.items()
            )
            is_cut = any(len(list(filter(None, cut(text)))) > 1 for text in cases)
            if is_cut and all(envelope.around(body) == ids for body, ids in pairs):
                return way
        return None

    def _shift(self, walk: QuickWalk, envelope: Envelope, cases: Cases) -> str | None:
        offset = None
        seen: set[int] = set()
        for text, given in cases.items():
            right = envelope.around(self.ids[walk, text])
            if offset is None and given and right:
                offset = given[0] - right[0]
            if len(given) != len(right) or any(theirs - own != offset for theirs, own in zip(given, right)):
                return None
            seen.update(right)
        if not offset:
            return None
        # Any one id is some shift of any other, and letters stand in the same order in every vocabulary.
        framing, lexicon = faulty(self.tok.encoder.framing), self.tok.encoder.lexicon
        tokens = [lexicon.bytes_of[id].decode(errors="replace") for id in framing.inward(list(seen))]
        is_one_alphabet = all(len(token) == 1 for token in tokens) and len(set(map(str.isalpha, tokens))) == 1
        is_convincing = len(seen) > 1 and not is_one_alphabet
        return f"shift={framing.shift + offset}" if is_convincing or abs(offset) <= MAX_CAUSES else None


def _has_evidence(fit: Fit, cases: Cases) -> bool:
    """With enough mistakes to choose from, almost any few ids can be reproduced."""
    if fit.is_sweeping and not any(re.search(r"(?s)\w\w|.{8}", text) for text in cases):
        return False
    if fit.envelope.finding == "double-bos" and any(len(set(given[:2])) > 1 for given in cases.values()):
        return False
    ids = sum(len(given) - len(fit.envelope.frame.ids) for given in cases.values())
    return not (fit.finding_count and fit.inner) or ids > fit.cost


def best_first(fits: list[Fit]) -> list[Fit]:
    """The cheapest fits: encoding in parts, which is common, then a narrow switch, a finding and a sweeping switch."""

    def rank(fit: Fit) -> tuple[bool, bool, int, bool]:
        return fit.parts is None, fit.is_sweeping, fit.finding_count, fit.other_text is None

    lowest = min((fit.cost for fit in fits), default=0)
    return sorted((fit for fit in fits if fit.cost == lowest), key=rank)
