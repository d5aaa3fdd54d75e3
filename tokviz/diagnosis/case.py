"""One text, with the ids that a program gave for it and the ids that it should have given."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from ..core.pickling import WithoutCaches
from ..inspection.markers import markers_of
from ..mistakes.framing import ADD_BOS, ADD_EOS
from ..tokenizer import Tokenizer

ALIGNED = 500  # ids lined up, from just before the first difference

Causes = tuple[str, ...]


def shared_start(one: Sequence[object], other: Sequence[object]) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other)) if a != b), min(len(one), len(other)))


def spelled(tok: Tokenizer, ids: list[int]) -> bytes:
    """The tokens' bytes, with a mark for an id that the vocabulary lacks."""
    lexicon = tok.encoder.lexicon
    return b"".join(
        lexicon.bytes_of[id] if id in lexicon.spellings else b"(?)" for id in tok.encoder.framing.inward(ids)
    )


def unpadded(tok: Tokenizer, ids: list[int]) -> list[int]:
    """Without the tokens at its ends that can only be padding."""
    markers = markers_of(tok.encoder)
    pads = tok.encoder.framing.outward(list(markers.pads - markers.ends))
    kept = [at for at, id in enumerate(ids) if id not in pads]
    return ids[kept[0] : kept[-1] + 1] if kept else []


def own_frame(tok: Tokenizer) -> Causes:
    """The switches that add the frame that this model needs, and that are therefore no mistake in a program."""
    framing = tok.encoder.framing
    sides = zip((ADD_BOS.name, ADD_EOS.name), framing.frame, framing.around(asked=False))
    return tuple(name for name, needed, forced in sides if needed and not forced)


def frame_carried(tok: Tokenizer, rows: Collection[list[int]]) -> Causes:
    """Those of them whose tokens stand in every row."""
    before, after = (tok.encoder.framing.outward(list(side)) for side in tok.encoder.framing.frame)
    rows = [unpadded(tok, row) for row in rows]
    carried = {
        ADD_BOS.name: all(row[: len(before)] == before for row in rows),
        ADD_EOS.name: all(row[-len(after) :] == after for row in rows),
    }
    return tuple(name for name in own_frame(tok) if carried[name])


class Stretch(NamedTuple):
    same: bool
    expected: list[int]
    given: list[int]


@dataclass(frozen=True, eq=False, repr=False)
class Case(WithoutCaches):
    tok: Tokenizer
    text: str
    given: list[int]
    framed: bool = False  # whether the model's frame was asked for

    @cached_property
    def expected(self) -> list[int]:
        return self.tok.encode(self.text, add_special_tokens=self.framed)

    @cached_property
    def carried(self) -> Causes:
        """The switches for those sides of the model's own frame that the ids have, though it was not asked for."""
        return () if self.framed else frame_carried(self.tok, [self.given])

    @cached_property
    def compared(self) -> list[int]:
        """What the ids are lined up with: the expected ones, in that frame, so that it hides no other difference."""
        return self.tok.using(*self.carried).encode(self.text, add_special_tokens=self.framed)

    @cached_property
    def body(self) -> list[int]:
        """The given ids without padding or the model's frame."""
        before, after = (self.tok.encoder.framing.outward(list(side)) for side in self.tok.encoder.framing.frame)
        rest = unpadded(self.tok, self.given)
        if rest[: len(before)] == before:
            rest = rest[len(before) :]
        return rest[: -len(after)] if after and rest[-len(after) :] == after else rest

    @cached_property
    def first_difference(self) -> int:
        return shared_start(self.given, self.compared)

    def label(self, id: int) -> str:
        lexicon = self.tok.encoder.lexicon
        (own,) = self.tok.encoder.framing.inward([id])
        return lexicon.label_of[own] if own in lexicon.spellings else "(?)"

    def role(self, id: int) -> str:
        lexicon = self.tok.encoder.lexicon
        (own,) = self.tok.encoder.framing.inward([id])
        return lexicon.role(own) if own in lexicon.spellings else "unknown"

    def stretches(self, most: int = ALIGNED) -> list[Stretch]:
        """The two lists lined up by their ids alone, which works whatever text they decode to."""
        start = 0 if self.given == self.compared else max(0, self.first_difference - 20)
        expected, given = self.compared[start : start + most], self.given[start : start + most]
        blocks = SequenceMatcher(None, expected, given, autojunk=False).get_opcodes()
        return [Stretch(kind == "equal", expected[a:b], given[c:d]) for kind, a, b, c, d in blocks]
