"""`minbpe v1`: the split pattern, a count of special tokens, `token id` for each, then `left right` per merge."""

from ..encoder import Encoder
from ..pipeline.patterns import Pattern
from ..pipeline.splitters import Matches, named_splitters
from .bpe import bpe_encoder, grow_from_bytes
from .file import File, Format


def _read(file: File, pattern: str | None) -> Encoder:
    (count,) = file.numbers(3, 1, "the number of special tokens")
    specials = {}
    for line in range(4, 4 + count):
        content, _, id = "".join(file.lines[line - 1 : line]).strip().rpartition(" ")
        if not (content and id.isdecimal()):
            raise file.error("expected a special token and its id; is the file cut off?", line)
        specials[content] = int(id)
    lines = (line for line in range(4 + count, len(file.lines) + 1) if file.lines[line - 1].strip())
    pairs = ((line, left, right) for line in lines for left, right in [file.numbers(line, 2, "two ids")])
    spellings, merges = grow_from_bytes(file, pairs)
    if taken := spellings.keys() & specials.values():
        raise file.error(f"the id {min(taken)} belongs to both a special token and an ordinary one")
    splitters = named_splitters(pattern)
    if pattern is None and file.lines[1].strip():
        splitters = (Matches("the file's pattern", Pattern.given(file.lines[1].rstrip(" \t"), "python")),)
    return bpe_encoder(spellings, specials, splitters, byte_level=True, merges=merges)


FORMAT = Format("minbpe", lambda file: file.head.split()[:2] == [b"minbpe", b"v1"], _read, takes_pattern=True)
