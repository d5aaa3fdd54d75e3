"""Version 2.0 of tokenizer.json, which tokenizers 1.0 writes, restated as version 1.0.

It moves the byte table into the model, and the marking of spaces into a stage of its own.
"""

from typing import Any

from ..errors import TokvizError
from ..pipeline.patterns import Pattern
from .components import Json, leaves


def _leaf(component: Json) -> Json:
    restated = {"behavior": "Isolated", "invert": False, **component} if component["type"] == "Split" else {**component}
    if isinstance(regex := restated.get("pattern", {}).get("Regex"), dict):
        source = regex["pattern"]
        restated["pattern"] = {
            "Regex": source if regex["syntax"] == "oniguruma" else Pattern.given(source).for_tokenizers()
        }
    if "single" in restated:
        items = [item for name in ("single", "pair") for item in restated.get(name) or ()]
        groups = {str(item["ids"]): item["ids"] for item in items if "ids" in item}
        restated["special_tokens"] = {
            key: {"id": key, "ids": ids, "tokens": list(map(str, ids))} for key, ids in groups.items()
        }
        for name in ("single", "pair"):
            restated[name] = list(map(_template_item, restated.get(name) or ()))
    return restated


def _template_item(item: Json) -> Json:
    kind, id = ("SpecialToken", str(item["ids"])) if "ids" in item else ("Sequence", item["seq"])
    return {kind: {"id": id, "type_id": item.get("type_id", 0)}}


def as_version_1(spec: Json) -> Json:
    lists = {
        "normalizer": "normalizers",
        "pre_tokenizer": "pretokenizers",
        "post_processor": "processors",
        "decoder": "decoders",
    }
    parts: dict[str, list[Any]] = {stage: list(map(_leaf, leaves(spec.get(stage)))) for stage in lists}
    marking = []
    for each in leaves(spec.get("piece_normalizer")):
        if each["type"] not in ("Metaspace", "PrefixSpace"):
            raise TokvizError(f"the piece normalizer {each['type']!r:.60} is not supported")
        if each.get("whitespace_match") == "any_unicode":
            parts["normalizer"].append({"type": "Replace", "pattern": {"Regex": r"\s+"}, "content": " "})
            parts["normalizer"].append({"type": "Strip", "strip_left": False, "strip_right": True})
        options = {"replacement": each.get("replacement", " "), "prepend_scheme": each.get("prepend", "always")}
        marking.append({"type": "Metaspace", **options, "split": False})
    byte_table = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
    parts["pre_tokenizer"] = [*marking, *parts["pre_tokenizer"], *[byte_table] * bool(spec["model"].get("byte_level"))]
    stages = {stage: {"type": "Sequence", key: parts[stage]} if parts[stage] else None for stage, key in lists.items()}
    return {**spec, **stages, "version": "1.0"}
