"""Finding the smallest sets of switches that reproduce a program's ids."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from ..encoder import Encoder
from ..lexicon import Match, Memo
from ..record import Record
from ..switches import Inapplicable, find, offered
from ..tokenizer import Tokenizer
from .framing import BOS, EOS, frame_side
from .wrapping import Wrapper

MAX_CAUSES = 3
Causes = tuple[str, ...]
Cases = Mapping[str, Sequence[int]]  # texts, and the ids that the program gave


@dataclass(frozen=True, eq=False, repr=False)
class _Remembering(Wrapper):
    cuts: Mapping[str, list[Match]]

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        return self.cuts[piece]


class Search:
    """Framing and shifts are plain arithmetic on ids, so only the other switches need an encoder each."""

    def __init__(self, tok: Tokenizer) -> None:
        self.tok = tok
        names = offered(tok._base, tok._switches)
        self.outer = [name for name in names if name in ("add-bos", "add-eos")]
        self.inner = [name for name in names if name not in self.outer and find(name).name != "shift"]
        self.cuts: dict[object, Mapping[str, list[Match]]] = {}
        self.encoders: Memo[Causes, Encoder | None] = Memo(self._encoder)
        self.ids: Memo[tuple[Encoder, str], list[int]] = Memo(lambda key: key[0].ids(key[1]))

    def _encoder(self, causes: Causes) -> Encoder | None:
        try:
            encoder = self.tok.using(*causes)._encoder
        except Inapplicable:
            return None
        scheme = encoder.scheme
        if not scheme.independent:
            return encoder
        # Hundreds of encoders share a handful of schemes, and so can share their work.
        key = type(scheme), scheme.name, scheme.lexicon
        cuts = self.cuts.setdefault(key, Memo(scheme.cut))
        return replace(encoder, scheme=_Remembering(scheme.lexicon, scheme, cuts))

    def _shift(self, encoder: Encoder, outer: Causes, cases: Cases) -> int | None:
        """The amount by which all the program's ids exceed this encoder's, if there is one."""
        before = frame_side(encoder, BOS) if "add-bos" in outer else encoder.forced[BOS]
        after = frame_side(encoder, EOS) if "add-eos" in outer else encoder.forced[EOS]
        offsets, seen = set(), set()
        for text, given in cases.items():
            ours = [*before, *self.ids[encoder, text], *after]
            offsets |= {theirs - own for theirs, own in zip(given, ours)}
            seen.update(ours)
            if len(ours) != len(given) or len(offsets) > 1:
                return None
        shift = next(iter(offsets), encoder.shift)
        # Any one id is some shift of any other, which proves nothing.
        return shift if len(seen) > 1 or abs(shift - encoder.shift) <= MAX_CAUSES else None

    def _of_size(self, size: int, cases: Cases) -> Iterator[Causes]:
        for count in range(size + 1):
            for inner in combinations(self.inner, count):
                if encoder := self.encoders[inner]:
                    for outer in (
                        each for n in (size - count, size - count - 1) if n >= 0 for each in combinations(self.outer, n)
                    ):
                        if (shift := self._shift(encoder, outer, cases)) is not None:
                            causes = (*inner, *outer, *[f"shift={shift}"] * (shift != encoder.shift))
                            if len(causes) == size:
                                yield causes

    def fits(self, cases: Cases) -> list[Causes]:
        """Every smallest set that reproduces all the cases, each confirmed through the public `encode`."""
        for size in range(1, MAX_CAUSES + 1):
            found = [
                causes
                for causes in self._of_size(size, cases)
                for tok in [self.tok.using(*causes)]
                if all(tok.encode(text) == list(ids) for text, ids in cases.items())
            ]
            if found:
                return found
        return []
