"""How tokviz refuses."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches


class TokvizError(Exception):
    """The base of every refusal. Its message names the cause and, where there is one, the way out."""


def unknown_name(
    kind: str, name: object, known: Iterable[str], synonyms: Mapping[str, str] | None = None
) -> TokvizError:
    """The error for a misspelt name: it suggests the nearest one and lists the rest."""
    names = list(known)
    meant = {**dict(zip(names, names)), **(synonyms or {})}
    nearest = get_close_matches(str(name)[:100].lower(), meant, n=1)
    hint = f" Did you mean {meant[nearest[0]]!r}?" if nearest else ""
    return TokvizError(f"There is no {kind} {name!r:.100}.{hint} Choose from: {', '.join(names)}.")
