"""How tokenizers and results travel to other processes."""

import pickle
from dataclasses import fields
from functools import cached_property, lru_cache
from typing import Any


class WithoutCaches:
    """A dataclass that pickles as its fields alone. Its indexes and caches are rebuilt on first use."""

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}  # type: ignore[arg-type]


class SharedOnArrival(WithoutCaches):
    """A large object that never changes, of which a process keeps one copy however often it is sent.

    Otherwise each result from a pool would bring a vocabulary of its own, and each task would start with cold caches.
    """

    @cached_property
    def pickled(self) -> bytes:
        return pickle.dumps(self.__getstate__())

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self), self.pickled)

    def __dask_tokenize__(self) -> bytes:
        """Dask names a task by a hash of its arguments, and would visit every entry of a vocabulary for it."""
        return self.pickled


@lru_cache(maxsize=16)
def _restore(kind: type, pickled: bytes) -> Any:
    restored = kind(**pickle.loads(pickled))
    vars(restored)["pickled"] = pickled
    return restored
