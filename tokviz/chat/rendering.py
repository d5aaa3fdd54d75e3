"""A chat as one text, and where each stretch of that text came from."""

import re
import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..core.arguments import checked_text
from ..core.errors import TokvizError
from ..engine.encoder import Encoder
from ..formats.beside import ROLES
from .control_tokens import CLOSE, MARKER, OPEN, control_tokens, with_markers
from .limits import size_of
from .messages import checked_dicts, checked_messages, plain

# Text that is no message's. "unknown" is for what a template mixed from several sources and then rewrote.
_OTHER_SOURCES = ("template", "unknown", "tools", "documents")
_OPTIONS_OF_TRANSFORMERS = (
    *("tokenize", "padding", "truncation", "max_length", "tokenizer_kwargs"),
    *("return_tensors", "return_dict", "return_assistant_tokens_mask"),
)
_OPEN_END = "TOKVIZ_OPEN_END "

Source = int | str  # a message's index, or one of the other sources


class Passage(NamedTuple):
    start: int
    end: int
    source: Source


class Rendered(NamedTuple):
    text: str
    passages: list[Passage]  # in order, and together all of the text
    roles: list[str]  # of each message
    markers: list[tuple[int, str]]  # where `sanitize_control_tokens` had put one, and which


def render_chat(
    encoder: Encoder,
    messages: Any,
    /,
    *,
    add_generation_prompt: bool = False,
    tools: Any = None,
    chat_template: str | None = None,
    **variables: Any,
) -> Rendered:
    """The text that transformers' `apply_chat_template` gives."""
    from . import owned, sandbox  # on first use, as they load Jinja

    for name in variables.keys() & _OPTIONS_OF_TRANSFORMERS:
        raise TokvizError(f"chat has no option {name}: its result holds both the whole text and its ids.")
    source = _template(encoder.about, chat_template, tools is not None)
    chat = checked_messages(messages)
    tools = checked_dicts(tools, "tools", "For a function, transformers.utils.get_json_schema makes one.")
    documents = checked_dicts(variables.pop("documents", None), "documents", "Each has a title and a text.")
    size_of([chat, tools, documents])
    left_open = variables.pop("continue_final_message", False)
    if left_open:
        _leave_open(chat[-1], left_open, add_generation_prompt)
    roles = [str(message.get("role", "")) for message in chat]
    sanitize = variables.pop("sanitize_control_tokens", None)
    if sanitize is None:
        sanitize = encoder.about.get("sanitize_control_tokens")
    if sanitize:
        inputs = [chat, tools, documents, plain(variables)]
        chat, tools, documents, variables = with_markers(inputs, control_tokens(encoder, source))

    sources: list[Source] = [*_OTHER_SOURCES, *range(len(chat))]
    mark = {each: chr(at) for at, each in enumerate(sources)}
    marked = [owned.belonging_to(mark[at], message) for at, message in enumerate(chat)]
    for message, role in zip(marked, roles):
        if role.isidentifier() and "role" in message:  # an ordinary role is part of the template's heading
            message["role"] = role

    tokens = {name: value for name, value in encoder.about.items() if name.endswith(("_token", "_special_tokens"))}
    given = {
        **plain(tokens | variables),
        "messages": marked,
        "tools": owned.belonging_to(mark["tools"], tools),
        "documents": owned.belonging_to(mark["documents"], documents),
        "add_generation_prompt": add_generation_prompt,
    }
    output = sandbox.render(source, given)
    for name in sorted(sandbox.variables_read(source) - given.keys()):
        if name.endswith("_token") and not (tokens and name in ROLES):  # a model need not have every role
            warnings.warn(f"The template reads {name}, which this tokenizer does not name. Pass {name}=.", stacklevel=3)
    if left_open:
        output = output[: _open_end(output, chat[-1]["content"])]
    markers = [(found.start() - at, found[0]) for at, found in enumerate(MARKER.finditer(output)) if sanitize]
    if markers:
        output = owned.with_owners(*_unmarked(output, owned.owners_of(output)))
    runs = re.finditer(r"(?s)(.)\1*+", owned.owners_of(output))
    passages = [Passage(run.start(), run.end(), sources[ord(run[1])]) for run in runs]
    return Rendered(str.__str__(output), passages, roles, markers)


def _unmarked(text: str, owners: str) -> tuple[str, str]:
    kept = [found.span() for found in re.finditer(f"[^{OPEN}{CLOSE}]+", text)]
    return MARKER.sub("", text), "".join(owners[start:end] for start, end in kept)


def _template(about: Mapping[str, Any], asked: str | None, has_tools: bool) -> str:
    own = about.get("chat_template")
    named = own if isinstance(own, Mapping) else {"default": own} if own else {}
    if asked is not None:
        source: str = named.get(checked_text(asked, "chat_template"), asked)
        if "{" not in source:
            names = f" or one of the names {', '.join(named)}" if named else ""
            raise TokvizError(f"chat_template must be the text of a Jinja template{names}, not {asked!r:.60}.")
        return source
    if has_tools and "tool_use" in named:
        return checked_text(named["tool_use"], "The chat template")
    if "default" in named:
        return checked_text(named["default"], "The chat template")
    if named:
        raise TokvizError(
            f"This tokenizer has no default chat template. Choose chat_template= from: {', '.join(named)}."
        )
    raise TokvizError(
        "This tokenizer has no chat template. Load a folder that holds its tokenizer_config.json or "
        'chat_template.jinja, pass the text of one as chat_template=, or try "smollm2".'
    )


def _leave_open(message: dict[str, Any], option: object, add_generation_prompt: bool) -> None:
    """Mark the end of the last message, so that whatever the template puts after it can be cut off."""
    if add_generation_prompt:
        raise TokvizError(
            "add_generation_prompt starts a new message, and continue_final_message does not. Choose one."
        )
    if option is not True or not isinstance(message.get("content"), str):
        raise TokvizError("continue_final_message takes True, and needs a last message whose content is a str.")
    message["content"] += _OPEN_END


def _open_end(text: str, content: str) -> int:
    end = text.rfind(_OPEN_END.strip())
    if end < 0 or content.removesuffix(_OPEN_END).strip() not in text:
        raise TokvizError("The chat template leaves out some of the last message, so it cannot be continued.")
    was_trimmed = not text.startswith(_OPEN_END, end)
    return len(text[:end].rstrip()) if was_trimmed else end
