"""Ids as people paste them. What could be read in two ways is refused."""

import re

from ..errors import TokvizError

_ID = r"-?[0-9]{1,20}"
_ONE_LIST = "Paste one whole list, for one text."
_SCALAR = re.compile(
    rf"(?:(?:np|numpy)\.u?int\d+|(?:torch\.)?tensor|tf\.Tensor|[Aa]rray)\(({_ID})(?:,\s*\w+=(?:\(\)|[^,()]+))*\)"
)
# The type before a literal in Go, Java, C# or C, whose brackets hold no ids.
_TYPED_LITERAL = re.compile(r"(?s)[^{}]*\[[0-9.]*\][^{}\[\]]*\{([^{}\[\]]*)\}[\s;]*")
_NEXT_KEY = re.compile(r""",\s*["']\w+["']\s*:|[,;\s]\s*(?:input_ids|labels|attention_mask)\s*[:=]""")
_SERIES_FOOTER = re.compile(r"(?m)^(Name: .*, )?dtype: \w+\s*\Z")


def parse_ids(pasted: str) -> list[int]:
    """
    >>> parse_ids("tensor([[464, 30972]], device='cuda:0')"), parse_ids("464 30972")
    ([464, 30972], [464, 30972])
    """
    text = _SCALAR.sub(r"\1", pasted.lstrip("\ufeff"))
    if literal := _TYPED_LITERAL.fullmatch(text):
        return _numbers(literal[1])
    text = _field(text, "(input_)?ids") or text  # of a library's whole result
    if "[" in text:
        return _numbers(_in_brackets(text))
    text = text.strip()
    if text.startswith(("(", "{")) or text.endswith((")", "}")):
        return _numbers(text.strip("(){}"))
    return _from_lines([line for line in _SERIES_FOOTER.sub("", text).splitlines() if line.strip(" \t,;")])


def _field(text: str, name: str) -> str | None:
    key = re.search(rf"""["']?\b{name}["']?\s*[:=]""", text)
    return _NEXT_KEY.split(text[key.end() :])[0] if key else None


def parse_row(pasted: str) -> dict[str, list[int]]:
    """The ids with any labels and attention mask, under transformers' names."""
    others = {name: _field(pasted, name) for name in ("labels", "attention_mask")}
    return {"input_ids": parse_ids(pasted)} | {name: parse_ids(text) for name, text in others.items() if text}


def _in_brackets(text: str) -> str:
    lists: list[str] = re.findall(r"\[([^\[\]]*)\]", text)
    if len(lists) != 1 or text.count("[") != text.count("]"):
        raise TokvizError(f"The ids are cut off, or hold several lists. {_ONE_LIST}")
    before, after = text[: text.index("[")], text[text.rindex("]") + 1 :]
    is_bare = any(re.fullmatch(r"[-,\s]*[0-9][-0-9,\s]*", outside) for outside in (before, after))
    if is_bare or (not lists[0].strip() and re.search(r"[({]\s*[0-9]", after)):
        raise TokvizError(f"Some ids stand outside the brackets. {_ONE_LIST}")
    return lists[0]


def _from_lines(lines: list[str]) -> list[int]:
    """One list that wraps over lines, or a column. pandas puts its index beside a column, and a 0 above it."""
    rows = [_words(line) for line in lines]
    if len(rows) > 1 and len(rows[0]) > 1 and rows[0] == [str(number) for number in range(len(rows[0]))]:
        raise TokvizError("The first line looks like a table's column numbers. Paste only the ids.")
    has_header = len(rows) > 1 and len(rows[0]) == 1 and len(rows[1]) == 2
    body = rows[1:] if has_header else rows
    is_wrapped = all(line.rstrip().endswith(",") for line in lines[:-1])
    if len(rows) > 1 and not is_wrapped and all(len(row) == 2 for row in body):
        counted = [str(number) for number in range(len(body))]
        if [index for index, _ in body] != counted:
            raise TokvizError("The ids come in two columns, of which one may be an index. Paste only the ids' column.")
        return _numbers(" ".join(id for _, id in body))
    return _numbers("\n".join(lines))


def _words(text: str) -> list[str]:
    return re.findall(r""""[^"]*"|'[^']*'|[^\s,;]+""", text)


def _numbers(text: str) -> list[int]:
    if re.fullmatch(r"""\s*(["'])[^"']*,\s[^"']*\1\s*""", text):  # the whole list is one quoted cell
        text = text.strip()[1:-1]
    words = [word.strip("\"'") for word in _words(text)]
    for word in words:
        if word in ("...", "…", ".."):
            raise TokvizError("The ids were shortened with “...” when they were printed. Print them with .tolist().")
        if re.fullmatch(r"[0-9]{1,3}([,.\s][0-9]{3})+|0[0-9]+", word):
            raise TokvizError(
                f"{word!r:.60} looks like an id with a thousands separator, or part of one. Leave them out."
            )
        if not re.fullmatch(_ID, word):
            raise TokvizError(f"{word!r:.60} is not an id. Ids are whole numbers, between commas, spaces or line ends.")
    if _may_hold_thousands(text):
        raise TokvizError("A comma here could part two ids, or the thousands of one. Write ids without separators.")
    return list(map(int, words))


def _may_hold_thousands(text: str) -> bool:
    """As in `464, 30,972`: something else parts the ids, and every tight comma stands where a separator would."""
    groups = re.findall(r"[0-9]+(?:,[0-9]+)*", re.sub(r"(?<=,[0-9]{3}),\r?\n", ",", text))
    tight = [group for group in groups if "," in group]
    return len(groups) > 1 and bool(tight) and all(re.fullmatch(r"[0-9]{1,3}(,[0-9]{3}){1,2}", each) for each in tight)
