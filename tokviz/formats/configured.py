"""What a config adds to a vocabulary: more tokens, their roles, and a frame."""

import warnings
from collections.abc import Callable
from dataclasses import replace

from ..core.errors import TokvizError
from ..engine.encoder import Encoder
from ..engine.framing import Frame, Framing
from ..pipeline.added import AddedToken
from .added_tokens import flags_of, with_added
from .beside import ROLES, about, content_of, listed_tokens, special_tokens
from .file import File, check_lengths
from .json_fields import Json, get


def _written_tokens(config: Json) -> dict[str, Json]:
    """Each token with its flags, in the order in which transformers adds them."""
    with_role = {content_of(config[role]) for role in ROLES if config.get(role)}
    tokens: dict[str, Json] = {}
    for entry in listed_tokens(config).values():
        content, special = content_of(entry), get(entry, "special", bool, False)
        tokens[content] = {"normalized": not special, **entry, "special": special or content in with_role}
    for token in special_tokens(config):
        flags = token if isinstance(token, dict) else {}
        tokens.setdefault(content_of(token), {**flags, "special": True})
    tokens.pop("", None)
    return tokens


def with_config(encoder: Encoder, config: Json) -> Encoder:
    """With the config's tokens that it lacks. As in transformers, each keeps its id or takes the next free one."""
    lexicon = encoder.lexicon
    present = {token.content for token in encoder.added}
    written = {content: flags for content, flags in _written_tokens(config).items() if content not in present}
    encoder = replace(encoder, about={**encoder.about, **about(config)})
    if not written:
        return encoder
    check_lengths(map(len, written))
    ids = {spelling: id for id, spelling in lexicon.spellings.items()}
    next_id = max(lexicon.spellings) + 1
    tokens = []
    for content, flags in written.items():
        tokens.append(AddedToken(ids.get(content, next_id), content, **flags_of(flags)))
        if content not in ids:
            next_id += 1
    extended = encoder.with_lexicon(with_added(lexicon, tokens, encoder.normalizers))
    return replace(extended, added=(*encoder.added, *tokens))


def with_specials_as_text(encoder: Encoder) -> Encoder:
    return replace(encoder, added=tuple(token for token in encoder.added if not token.special))


def finished(file: File, encoder: Encoder, config: Json) -> Encoder:
    """The last step for any vocabulary that is read with its config."""
    ids = {token.content: token.id for token in encoder.added}
    for id, entry in listed_tokens(config).items():
        content = content_of(entry)
        if ids.get(content, id) != id:
            cause = f"its config lists {content!r:.60} as {id}, but here and in transformers it gets {ids[content]}"
            warnings.warn(str(file.error(cause)), stacklevel=1)
            break
    return with_specials_as_text(encoder) if config.get("split_special_tokens") else encoder


def named_alone(file: File, encoder: Encoder, config: Json, in_folder: Callable[[], Encoder]) -> Encoder:
    """A file that is named itself gives its own library's ids. Only a chat goes by the rest of its folder."""
    own = set(encoder.lexicon.spellings.values())
    if any(content_of(entry) not in own for entry in listed_tokens(config).values()):
        cause = "the files beside it add tokens, which this file lacks; load the folder to have them"
        warnings.warn(str(file.error(cause)), stacklevel=1)
    return replace(encoder, about={**encoder.about, **about(config)}, in_folder=in_folder)


def with_frame(encoder: Encoder, before: str | None, after: str | None) -> Encoder:
    """Framed by the tokens that have these roles."""
    ids = {token.content: token.id for token in encoder.added}

    def side(role: str | None) -> tuple[int, ...]:
        if role is None:
            return ()
        if role not in encoder.about:
            raise TokvizError(f"its config leaves it without the {role} that it frames text with")
        return (ids[encoder.about[role]],)

    return replace(encoder, framing=Framing(Frame(side(before), side(after))))


def with_asked_frame(encoder: Encoder, config: Json) -> Encoder:
    """Framed as `add_bos_token` and `add_eos_token` say."""
    before = "bos_token" if config.get("add_bos_token") and "bos_token" in encoder.about else None
    after = "eos_token" if config.get("add_eos_token") and "eos_token" in encoder.about else None
    return with_frame(encoder, before, after)
