"""Strings that remember where each character came from, while a template cuts, joins and rewrites them.

A string's `sources` is a second string of the same length, with one mark for each character. Cutting and joining the
marks is then the same work as cutting and joining the text.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from markupsafe import Markup

TEMPLATE, UNKNOWN = "\0", "\1"  # every other mark is an input's


class SourcedStr(str):
    sources = ""

    def __str__(self) -> str:
        return self

    def __getitem__(self, index: Any) -> str:
        return with_sources(super().__getitem__(index), sources_of(self)[index])


class SourcedMarkup(Markup):
    """The same for what the filter `safe` gives, which escapes whatever is added to it."""

    sources = ""


def with_sources(text: str, sources: str) -> str:
    sourced = SourcedMarkup(text) if isinstance(text, Markup) else SourcedStr(text)
    sourced.sources = sources
    return sourced


def _marks(text: str) -> str:
    return text.sources if isinstance(text, SourcedStr | SourcedMarkup) else ""


def sources_of(text: str) -> str:
    return _marks(text) or TEMPLATE * len(text)


def belonging_to(mark: str, value: Any) -> Any:
    """A copy of plain data in which every string is marked."""
    if isinstance(value, str):
        return with_sources(value, mark * len(value))
    if isinstance(value, dict):
        return {belonging_to(mark, key): belonging_to(mark, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(belonging_to(mark, item) for item in value)
    return value


def joined(parts: Iterable[str]) -> str:
    listed = list(parts)
    return with_sources("".join(listed), "".join(map(sources_of, listed)))


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from strings_in(list(value.items()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from strings_in(item)


def inherit(result: Any, subject: Any, arguments: Sequence[Any] = ()) -> Any:
    """What a filter or a method made of `subject` and `arguments`, with the sources that follow from theirs."""
    if isinstance(result, list | tuple) and isinstance(subject, SourcedStr):
        return type(result)(_parts_of(subject, result))
    if not isinstance(result, str) or _marks(result):
        return result
    if isinstance(subject, str) and result in subject:
        return next(_parts_of(subject, [result]))
    inputs = [text for text in strings_in([subject, arguments]) if sources_of(text).strip(TEMPLATE)]
    if not inputs:
        return result
    marks = set("".join(map(sources_of, strings_in(subject))))
    whole = marks.pop() * len(result) if len(marks) == 1 and TEMPLATE not in marks else None
    if whole and not any(strings_in(arguments)):  # such as JSON or capitals: all of it is made of the subject
        return with_sources(result, whole)
    return with_sources(result, _placed_in(result, inputs) or whole or UNKNOWN * len(result))


def _parts_of(whole: str, parts: Iterable[Any]) -> Iterator[Any]:
    """The parts that `split` or `strip` cut out of a string, each with its sources."""
    sources = sources_of(whole)
    done = 0
    for part in parts:
        start = whole.find(part, done) if isinstance(part, str) else -1
        if start < 0:
            yield part
        else:
            done = start + len(part)
            yield with_sources(part, sources[start:done])


def _placed_in(result: str, inputs: Iterable[str]) -> str | None:
    """The sources of a string that holds the inputs unchanged and in order, as after `join` or `format`."""
    marks = []
    done = 0
    for text in inputs:
        start = result.find(text, done)
        if start < 0:
            return None
        marks += [TEMPLATE * (start - done), sources_of(text)]
        done = start + len(text)
    return "".join(marks).ljust(len(result), TEMPLATE)
