"""The table of all switches, and a tokenizer with some of them applied."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from .core.arguments import one_of
from .core.errors import TokvizError
from .core.pickling import WithoutCaches
from .engine.encoder import Encoder
from .engine.switches import NO_SPLIT, Inapplicable, Switch, scheme_switch
from .mistakes import MISTAKES
from .schemes import SCHEMES

# They are applied in this order, so that a set of switches means one thing however it is written.
SWITCHES = {switch.name: switch for switch in (*map(scheme_switch, SCHEMES.values()), NO_SPLIT, *MISTAKES)}
_SYNONYMS = {"bpe": "rank-merge", **dict.fromkeys(["longest-match", "max-match", "greedy", "trie"], "greedy-trie")}


def find_switch(written: str) -> Switch:
    """The switch for a name, or for `name=value`."""
    name = written.partition("=")[0] if isinstance(written, str) else written
    return SWITCHES[one_of("switch", name, SWITCHES, _SYNONYMS)]


@dataclass(frozen=True, eq=False, repr=False)
class Variant(WithoutCaches):
    base: Encoder
    source: str  # the name of the base
    switches: tuple[str, ...] = ()

    @cached_property
    def encoder(self) -> Encoder:
        encoder = self.base
        order = list(SWITCHES)
        changed_by: dict[str, str] = {}
        for written in sorted(self.switches, key=lambda written: order.index(find_switch(written).name)):
            for stage in find_switch(written).stages:
                if changed_by.setdefault(stage, written) != written:
                    raise Inapplicable(f"{changed_by[stage]!r} and {written!r} both change the {stage}; choose one.")
            encoder = self._apply(written, encoder)
        return encoder

    def _apply(self, written: str, encoder: Encoder) -> Encoder:
        switch = find_switch(written)
        _, equals, value = written.partition("=")
        if bool(equals) != bool(switch.values):
            form = f"{switch.name}={switch.values[0]}" if switch.values else switch.name
            raise TokvizError(f"The switch {written!r} is written like {form!r}.")
        try:
            return switch.change(encoder, value) if equals else switch.change(encoder)
        except Inapplicable as reason:
            raise Inapplicable(f"{written!r} has no meaning for {self.source}: {reason}.") from None

    @property
    def name(self) -> str:
        return " · ".join((self.source, *self.switches))

    @property
    def title(self) -> str:
        """The name with the scheme in it, for the head of a row."""
        scheme = self.encoder.scheme.unwrapped.name
        return self.name if scheme in self.switches else " · ".join((self.source, scheme, *self.switches))

    def using(self, *names: str) -> "Variant":
        """With these switches too. Each takes the place of an earlier one that changed the same stage."""
        changed = {stage for name in names for stage in find_switch(name).stages}
        kept = [name for name in self.switches if changed.isdisjoint(find_switch(name).stages)]
        return replace(self, switches=(*kept, *dict.fromkeys(names)))

    def offered(self) -> list[str]:
        """The switches that have a meaning here, and would change something."""
        names = []
        for switch in SWITCHES.values():
            if switch.scheme and isinstance(self.encoder.scheme.unwrapped, switch.scheme):
                continue
            for name in [f"{switch.name}={value}" for value in switch.values] or [switch.name]:
                changed = self.using(name)
                replaces_another = len(changed.switches) <= len(self.switches)
                with suppress(Inapplicable):
                    if name not in self.switches and (changed.encoder is not self.base or replaces_another):
                        names.append(name)
        return names
