"""The parts in which two tokenizers are not alike, in words."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ..core.labels import plural, shorten, visible
from ..core.lexicon import Lexicon
from ..core.merges import Pair
from ..derived import structure
from ..engine.encoder import Encoder
from ..formats.beside import ROLES, roles_of
from ..formats.tokenizer_json_writing import LENGTH_KEYS
from ..pipeline.added import AddedToken
from ..pipeline.splitters import Splitter
from ..pipeline.stage import Stage
from ..schemes.ancestry import merges_in_order


class Change(NamedTuple):
    part: str
    a: str  # how it is in each
    b: str
    token: str | None = None  # for a special token, which one


class PartingMerge(NamedTuple):
    number: int  # from 1, in the order of training
    a: str | None  # None if its list has ended
    b: str | None


def _told_apart(ours: str, theirs: str) -> tuple[str, str]:
    """Two long texts, each from a little before the place where they part."""
    at = next((at for at, (one, other) in enumerate(zip_longest(ours, theirs)) if one != other), 0)
    start = max(0, at - 15)

    def excerpt(text: str) -> str:
        return ("…" if start else "") + shorten(visible(text[start : start + 61]), 60)

    return excerpt(ours), excerpt(theirs)


def _stages(part: str, ours: Sequence[Stage], theirs: Sequence[Stage]) -> Change:
    def names(stages: Sequence[Stage]) -> str:
        return ", ".join(dict.fromkeys(stage.name for stage in stages)) or "none"

    def patterns(stages: Sequence[Stage]) -> str:
        return "  ".join(stage.pattern.source for stage in stages if isinstance(stage, Splitter))

    if names(ours) != names(theirs):
        return Change(part, names(ours), names(theirs))
    if patterns(ours) != patterns(theirs):
        return Change(part, *_told_apart(patterns(ours), patterns(theirs)))
    return Change(part, names(ours), f"{names(theirs)}, with other settings")


def _treatment(token: AddedToken | None, encoder: Encoder, is_listed: bool) -> str:
    if token is None:
        return "a token, not looked for in text" if is_listed else "absent"
    flags = [flag for flag in ("lstrip", "rstrip", "single_word") if getattr(token, flag)]
    if token.normalized and encoder.normalizers:
        flags.append("normalized")
    return ", ".join(["special" if token.special else "added", f"id {encoder.entries[token.id].id}", *flags])


def _special_tokens(a: Encoder, b: Encoder) -> Iterator[Change]:
    ours, theirs = ({token.content: token for token in each.added} for each in (a, b))
    listed = [set(each.lexicon.spellings.values()) for each in (a, b)]
    for content in dict.fromkeys([*ours, *theirs]):
        in_a = _treatment(ours.get(content), a, content in listed[0])
        in_b = _treatment(theirs.get(content), b, content in listed[1])
        if in_a != in_b:
            is_special = any(each[content].special for each in (ours, theirs) if content in each)
            yield Change("special token" if is_special else "added token", in_a, in_b, visible(content))


def _frame(encoder: Encoder) -> str:
    frame, labels = encoder.framing.frame, encoder.lexicon.label_of
    if not frame.ids:
        return "none"
    return " ".join([*(labels[id] for id in frame.before), "text", *(labels[id] for id in frame.after)])


def _unknown(lexicon: Lexicon) -> str:
    if lexicon.byte_tokens:
        return f"fall back to {plural(len(lexicon.byte_tokens), 'byte token')}"
    if lexicon.unknown is None:
        return "spelled in bytes" if lexicon.byte_level else "lost"
    return f"become {lexicon.label_of[lexicon.unknown]}" + (", one for a run" if lexicon.fuse_unknown else "")


def _templates(encoder: Encoder) -> Mapping[str, str]:
    template = encoder.about.get("chat_template") or {}
    return {"default": template} if isinstance(template, str) else template


def _chat_templates(a: Encoder, b: Encoder) -> Iterator[Change]:
    ours, theirs = _templates(a), _templates(b)
    for name in dict.fromkeys([*ours, *theirs]):
        if ours.get(name) != theirs.get(name):
            in_a, in_b = _told_apart(ours.get(name, ""), theirs.get(name, ""))
            yield Change("chat template", in_a or "none", in_b or "none", None if name == "default" else visible(name))


def _lookup(lexicon: Lexicon) -> str:
    return "looked up first" if lexicon.whole_piece else "always merged"


def _role(encoder: Encoder, role: str) -> str:
    return visible(encoder.about.get(role, "none"))


def _cutting(encoder: Encoder, other: Encoder) -> list[Stage]:
    """The stages that can bear on ids, with the byte table only if the other lacks it."""
    stages = [stage for stage in encoder.splitters if not (isinstance(stage, Splitter) and stage.shortcut)]
    return [*stages, encoder.spelling] if encoder.spelling and not other.spelling else stages


def _length_setting(encoder: Encoder, key: str) -> str:
    """In words, as far as it bears on one text's ids. Padding to a batch's longest does not."""
    setting = encoder.about.get(key, {})
    strategy = setting.get("strategy")
    length = setting.get("max_length", strategy.get("Fixed") if isinstance(strategy, dict) else None)
    multiple = setting.get("pad_to_multiple_of")
    if length is None and not multiple:
        return "none"
    parts = [] if length is None else [f"to {length} tokens"]
    if multiple:
        parts.append(f"to a multiple of {multiple}")
    if "pad_id" in setting:
        parts.append(f"with id {setting['pad_id']}")
    return ", ".join([*parts, f"on the {str(setting.get('direction', 'right')).lower()}"])


def length_changes(a: Encoder, b: Encoder) -> list[Change]:
    found = (Change(key, _length_setting(a, key), _length_setting(b, key)) for key in LENGTH_KEYS)
    return [change for change in found if change.a != change.b]


def changes(a: Encoder, b: Encoder, differing: list[str]) -> list[Change]:
    found = []
    if structure.NORMALIZER in differing:
        ours, theirs = ([*each.preparation[1:], *each.normalizers] for each in (a, b))  # all mend surrogates first
        found.append(_stages("normalize", ours, theirs))
    if structure.SPLIT in differing:
        found.append(_stages("split", _cutting(a, b), _cutting(b, a)))
    described = {
        "scheme": (a.scheme.unwrapped.name, b.scheme.unwrapped.name),
        "unknown characters": (_unknown(a.lexicon), _unknown(b.lexicon)),
        "framing": (_frame(a), _frame(b)),
    }
    if structure.LOOKUP in differing:
        described["whole pieces"] = (_lookup(a.lexicon), _lookup(b.lexicon))
    if roles_of(a.about) and roles_of(b.about):  # a format that names no roles has not changed them
        described |= {role: (_role(a, role), _role(b, role)) for role in ROLES}
    found += [Change(part, *each) for part, each in described.items() if each[0] != each[1]]
    return [*found, *_chat_templates(a, b), *_special_tokens(a, b)]


def _merges(lexicon: Lexicon, as_listed: bool) -> list[Pair]:
    return [pair for pair, _ in merges_in_order(lexicon)] if as_listed else list(structure.working_merges(lexicon))


def _spellings(lexicon: Lexicon, pair: Pair) -> tuple[str, str]:
    return lexicon.spellings[pair[0]], lexicon.spellings[pair[1]]


def _label(lexicon: Lexicon, pair: Pair | None) -> str | None:
    return " + ".join(lexicon.label_of[id] for id in pair) if pair else None


def first_merge(a: Encoder, b: Encoder, differing: list[str]) -> PartingMerge | None:
    if structure.MERGES not in differing:
        return None
    as_listed = isinstance(a.lexicon.merges, dict) and isinstance(b.lexicon.merges, dict)

    side_by_side = zip_longest(_merges(a.lexicon, as_listed), _merges(b.lexicon, as_listed))
    for number, (ours, theirs) in enumerate(side_by_side, 1):
        if ours and theirs and _spellings(a.lexicon, ours) == _spellings(b.lexicon, theirs):
            continue  # most are spelled alike, and labels are slow to make
        merge = PartingMerge(number, _label(a.lexicon, ours), _label(b.lexicon, theirs))
        if merge.a != merge.b:
            return merge
    return None
