"""Parts for schemes that only a mistaken program has."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ..record import Step
from ..schemes import Scheme


@dataclass(slots=True, eq=False, repr=False)
class Told(Step):
    """A step that had no options to weigh."""

    _sentence: str

    @property
    def explanation(self) -> str:
        return self._sentence


@dataclass(frozen=True, eq=False, repr=False)
class Wrapper(Scheme):
    """A scheme that changes what another one made."""

    inner: Scheme

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.inner.name

    @property
    def independent(self) -> bool:  # type: ignore[override]
        return self.inner.independent

    def in_context(self, pieces: Iterable[str]) -> Iterator[Scheme]:
        return (self if inner is self.inner else replace(self, inner=inner) for inner in self.inner.in_context(pieces))
