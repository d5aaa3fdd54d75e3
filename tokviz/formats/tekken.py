"""Mistral's tekken.json: tiktoken's ranks, moved up to make room for the special tokens.

As in mistral-common, no text gives a special token. A program puts in their ids itself.
"""

from base64 import b64decode
from dataclasses import replace

from ..core.byte_table import spell_bytes
from ..core.errors import TokvizError
from ..engine.encoder import Encoder
from ..engine.framing import Frame, Framing
from .beside import about, read_config
from .file import File, Format, check_lengths
from .json_fields import Json, WrongShape, get, get_list
from .tiktoken_ranks import ranked

MAX_SPECIAL_TOKENS = 100_000
# Files up to version 7 do not list their special tokens.
_FIRST_SPECIAL_TOKENS = """
    <unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] [TOOL_RESULTS] [/TOOL_RESULTS] [TOOL_CALLS] [IMG]
    <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE] [SUFFIX] [SYSTEM_PROMPT] [/SYSTEM_PROMPT] [TOOL_CONTENT]
"""
_ROLES = {"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>"}


def _special_tokens(spec: Json, count: int) -> dict[str, int]:
    listed = sorted(get_list(spec, "special_tokens", dict, []), key=lambda entry: get(entry, "rank", int))
    names = [get(entry, "token_str", str) for entry in listed] or _FIRST_SPECIAL_TOKENS.split()
    if not len(names) <= count <= MAX_SPECIAL_TOKENS:
        raise WrongShape(f"'default_num_special_tokens' must lie between {len(names)} and {MAX_SPECIAL_TOKENS:,}")
    names += [f"<SPECIAL_{id}>" for id in range(len(names), count)]
    if len(set(names)) < count:
        raise WrongShape("it has a special token twice")
    return {name: id for id, name in enumerate(names)}


def _spelling(entry: object, rank: int) -> str:
    if not isinstance(entry, dict) or entry.get("rank") != rank:
        raise WrongShape(f"token number {rank} must be an object with that 'rank'")
    try:
        return spell_bytes(b64decode(get(entry, "token_bytes", str), validate=True))
    except ValueError:
        raise WrongShape(f"the 'token_bytes' of rank {rank} are not base64") from None


def _read(file: File, pattern: str | None) -> Encoder:
    config = get(file.keys, "config", dict)
    specials = _special_tokens(file.keys, get(config, "default_num_special_tokens", int))
    vocab = get(file.keys, "vocab", list)
    used = get(config, "default_vocab_size", int) - len(specials)  # the file lists more than the model has
    if not 0 < used <= len(vocab):
        raise WrongShape(f"'default_vocab_size' asks for {used:,} ordinary tokens, and it lists {len(vocab):,}")
    spellings = {rank + len(specials): _spelling(entry, rank) for rank, entry in enumerate(vocab[:used])}
    check_lengths(map(len, spellings.values()))
    if len(set(spellings.values())) < used:
        raise TokvizError("it has a token twice")
    encoder = ranked(spellings, specials, get(config, "pattern", str))
    return replace(
        encoder.with_lexicon(replace(encoder.lexicon, added=frozenset())),
        added=(),
        framing=Framing(Frame((specials["<s>"],) if "<s>" in specials else ())),
        about={role: token for role, token in _ROLES.items() if token in specials} | about(read_config(file)),
    )


FORMAT = Format(
    "tekken",
    lambda file: isinstance(file.keys.get("config"), dict) and isinstance(file.keys.get("vocab"), list),
    _read,
    file_names=("tekken.json",),
    preference=1,
)
