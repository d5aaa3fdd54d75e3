"""transformers takes a tokenizer's rules from a class, and its options from the config."""

from typing import NamedTuple

from ..errors import TokvizError
from ..pipeline.encoder import Encoder
from ..pipeline.normalizers import LOWERCASE, PAD_CJK, Prefix, UnicodeForm
from .components import in_sequence, leaves
from .file import Json, get


class TokenizerClass(NamedTuple):
    name: str
    format: str  # of the vocabulary that it reads
    roles: Json  # the special tokens that it has unless the config names others
    aliases: str = ""  # other classes with the same rules
    model_types: str = ""  # those in a config.json that mean this class


_END = "<|endoftext|>"
_BERT_ROLES = {f"{role}_token": f"[{role.upper()}]" for role in ("unk", "sep", "pad", "cls", "mask")}
_LLAMA_ROLES = {"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"}
_ROBERTA_ROLES = {**_LLAMA_ROLES, "sep_token": "</s>", "pad_token": "<pad>", "cls_token": "<s>", "mask_token": "<mask>"}

GPT2 = TokenizerClass(
    "GPT2",
    "vocab.json",
    {"bos_token": _END, "eos_token": _END, "unk_token": _END},
    model_types="gpt2 gpt_neo gptj opt phi starcoder2",
)
ROBERTA = TokenizerClass(
    "Roberta", "vocab.json", _ROBERTA_ROLES, "Bart Longformer LED Mvp", "roberta bart longformer data2vec-text"
)
QWEN2 = TokenizerClass(
    "Qwen2",
    "vocab.json",
    {"eos_token": _END, "unk_token": _END, "pad_token": _END},
    model_types="qwen2 qwen2_moe qwen3 qwen3_moe",
)
BERT = TokenizerClass(
    "Bert",
    "vocab.txt",
    _BERT_ROLES,
    "DistilBert Electra MobileBert ConvBert SqueezeBert LayoutLM Lxmert DPRContextEncoder DPRQuestionEncoder",
    "bert distilbert electra mobilebert convbert squeezebert layoutlm ernie megatron-bert nomic_bert",
)
T5 = TokenizerClass(
    "T5", "sentencepiece", {"eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>"}, model_types="t5 mt5"
)
XLM_ROBERTA = TokenizerClass("XLMRoberta", "sentencepiece", _ROBERTA_ROLES, model_types="xlm-roberta")
LLAMA = TokenizerClass("Llama", "sentencepiece", _LLAMA_ROLES, model_types="llama")
CLASSES = (GPT2, ROBERTA, QWEN2, BERT, T5, XLM_ROBERTA, LLAMA)

_WAY_OUT = {
    "vocab.json": "give its split as pattern=",
    "vocab.txt": "move the file to a folder of its own for BERT's rules",
    "sentencepiece": "name the .model file itself for sentencepiece's ids",
}


def _short_name(config: Json) -> str:
    return get(config, "tokenizer_class", str, "").removesuffix("Fast").removesuffix("Tokenizer")


def class_of(config: Json, format: str) -> TokenizerClass | None:
    """The class that AutoTokenizer would choose, or None if the folder does not say."""
    name, model_type = get(config, "tokenizer_class", str, ""), get(config, "model_type", str, "")
    if not name and not model_type:
        return None
    short_name = _short_name(config)
    for each in CLASSES:
        is_its_type = model_type in each.model_types.split()
        is_meant = short_name in (each.name, *each.aliases.split()) if name else is_its_type
        # Many models name Llama's class, and transformers then overrules them by their type.
        is_overruled = each is LLAMA and model_type and not is_its_type
        if is_meant and each.format == format and not is_overruled and not config.get("auto_map"):
            return each
    asked = " for ".join(filter(None, (name, model_type and f"the model type {model_type!r}")))
    raise TokvizError(
        f"its config asks for {asked:.120}, whose rules are in code that tokviz does not have. "
        f"Load the model's tokenizer.json or its transformers object, or {_WAY_OUT[format]}"
    )


def bert_normalizer(config: Json, lowercase: bool = True) -> Json:
    return {
        "type": "BertNormalizer",
        "clean_text": True,
        "handle_chinese_chars": bool(config.get("tokenize_chinese_chars", True)),
        "strip_accents": config.get("strip_accents"),
        "lowercase": bool(config.get("do_lower_case", lowercase)),
    }


def space_stages(config: Json, split: bool = False) -> Json:
    """Llama's pre-tokenizer and decoder."""
    when = "always" if config.get("legacy") or split else "first"
    links: list[Json] = [{"type": "Replace", "pattern": {"String": "▁"}, "content": " "}]
    links += [{"type": "ByteFallback"}, {"type": "Fuse"}]
    if get(config, "add_prefix_space", bool, True):
        links.append({"type": "Strip", "content": " ", "start": 1, "stop": 0})
    else:
        when = "never"
    marker = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": when, "split": split}
    return {"pre_tokenizer": marker, "decoder": in_sequence(links, "decoder")}


def _takes_options(config: Json) -> bool:
    """With no class of its own, or one that has no such options, a tokenizer.json runs as it is."""
    name, model_type = _short_name(config), config.get("model_type")
    if name == LLAMA.name:
        return model_type in (None, "llama")
    if not name:
        return any(model_type in each.model_types.split() for each in CLASSES if each is not T5)
    return name not in ("PreTrained", "TokenizersBackend", "Bloom", T5.name)


def stages_by_config(encoder: Encoder, config: Json) -> Json:
    """The parts of a tokenizer.json that its config contradicts, as AutoTokenizer then builds them."""
    if not _takes_options(config):
        return {}
    stages, lexicon = (*encoder.normalizers, *encoder.splitters), encoder.lexicon
    if lexicon.prefix:
        options = {"do_lower_case": LOWERCASE, "tokenize_chinese_chars": PAD_CJK, "strip_accents": UnicodeForm("NFD")}
        asked = dict(config)
        if asked.get("strip_accents", False) is None:  # it then goes with the case
            asked["strip_accents"] = asked.get("do_lower_case", LOWERCASE in stages)
        is_contradicted = any(asked.get(key) is (stage not in stages) for key, stage in options.items())
        return {"normalizer": bert_normalizer(config)} if is_contradicted else {}
    has_prefix = any(isinstance(stage, Prefix) for stage in stages)
    if config.get("add_prefix_space") is not (not has_prefix):
        return {}
    parts = leaves(encoder.as_written or {}, "pre_tokenizer")
    if lexicon.byte_level and parts:
        last = {**parts[-1], "add_prefix_space": not has_prefix}
        kept = [] if last.get("use_regex", True) else parts[:-1]
        return {"pre_tokenizer": in_sequence([*kept, last], "pre_tokenizer")}
    if lexicon.space and lexicon.merges is not None:
        return {"normalizer": None, **space_stages(config)}
    if lexicon.space and parts:
        changed = space_stages(config, split=True)
        return {**changed, "pre_tokenizer": in_sequence([*parts[:-1], changed["pre_tokenizer"]], "pre_tokenizer")}
    return {}
