"""A GGUF file holds no pattern, only a name (`tokenizer.ggml.pre`) for a split that is built into llama.cpp.

These are llama.cpp's splits, which are not always the model's own. Each stage cuts the pieces of the one before.
"""

from typing import NamedTuple

from ..pipeline.splitters import AtDelimiters, FindPieces, own
from ..pipeline.stage import Stage
from .patterns import by_pattern


class Split(NamedTuple):
    stages: tuple[Stage, ...]
    whole_piece: bool = False  # a piece that is a token is taken without merging
    adds_bos: bool = False  # unless the file says otherwise


def _isolate(name: str, pattern: str) -> Stage:
    return AtDelimiters(name, own(pattern), published=True)


def _find(name: str, *alternatives: str) -> Stage:
    return FindPieces(f"{name} pattern", own("|".join(alternatives)), published=True)


_LEAD, _CLITIC = r"[^\r\n\p{L}\p{N}]?", r"'(?:[sStTmMdD]|[rRvV][eE]|[lL][lL])"
_SIGNS, _SIGNS_AND_SLASHES = r" ?[^\s\p{L}\p{N}]+[\r\n]*", r" ?[^\s\p{L}\p{N}]+[\r\n/]*"
_SIGNS_BUT_MARKS = r" ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
# llama.cpp knows the case of ASCII letters only, and takes any other letter, and any mark, as both.
_UPPER, _LOWER = r"(?:(?![a-z])[\p{L}\p{M}])", r"(?:(?![A-Z])[\p{L}\p{M}])"
_CASED_WORD = rf"{_LEAD}(?:{_UPPER}*{_LOWER}+|{_UPPER}+{_LOWER}*)"
_SYMBOL = r"(?:(?!~)[\p{P}\p{S}])"  # its table of symbols lacks the tilde
# DeepSeek lists the letters that have a case, and leaves these out: small Armenian, Georgian, mathematical and more.
_UNLISTED = (
    r"[\u0560-\u0588\u10c7-\u10ff\u1c80-\u1c8f\u2d00-\u2d2d\ua790-\uab6f"
    r"\U00010570-\U000105bc\U00010d50-\U00010d85\U00016e40-\U0001dfff]"
)
_CASED_LETTER = rf"(?:(?!{_UNLISTED})[\p{{Lu}}\p{{Ll}}\p{{Lt}}\u0295])"

_GPT2 = by_pattern("gpt2")
_DIGIT = AtDelimiters("at digits", own(r"\p{N}"))
_NUMBER = _isolate("at numbers", r"\p{N}+")
_THREE_DIGITS = _isolate("digits in threes", "[0-9]{3}")
_LINE_END = _isolate("at line ends", r"[\r\n]")
_CJK = _isolate("at CJK", r"(?:(?!\s)[\u0800-\u9fa5\uac00-\ud7ff])+")

_LLAMA3 = (_find("llama-bpe", _CLITIC, _LEAD + r"\p{L}+", r"\p{N}{1,3}", _SIGNS, _SPACES),)
_QWEN2 = (_find("qwen2", _CLITIC, _LEAD + r"\p{L}+", r"\p{N}", _SIGNS, _SPACES),)
_QWEN35 = (_find("qwen35", _CLITIC, _LEAD + r"[\p{L}\p{M}]+", r"\p{N}", _SIGNS_BUT_MARKS, _SPACES),)
_GPT4O = (_find("gpt-4o", f"{_CASED_WORD}(?:{_CLITIC})?", r"\p{N}{1,3}", _SIGNS_AND_SLASHES, _SPACES),)
_TEKKEN = (_find("tekken", _CASED_WORD, r"\p{N}", _SIGNS_AND_SLASHES, _SPACES),)
_DEFAULT = (_isolate("at punctuation", r"[\p{P}$+<=>^~|]+"), _GPT2, _NUMBER, _THREE_DIGITS)
_FALCON = (_isolate("at punctuation", r"[\p{P}$+<=>^~|`]+"), _GPT2, _THREE_DIGITS)
_DEEPSEEK_CODER = (
    _LINE_END,
    _isolate("at words", r"\s?\p{L}+"),
    _isolate("at punctuation", r"\s?\p{P}+"),
    _CJK,
    _DIGIT,
)
_DEEPSEEK_LLM = (
    _LINE_END,
    _isolate("at words", rf"\s?{_CASED_LETTER}+"),
    _isolate("at punctuation", r"\s?[!-/:-~\uff01-\uff0f\uff1a-\uff5e\u2018-\u201f\u3001\u3002]+"),
    _isolate("before closing spaces", r"(?<!\s)\s++\Z"),
    _CJK,
    _NUMBER,
)
_DEEPSEEK_V3 = (
    _isolate("digits in threes", r"\p{N}{1,3}"),
    _isolate("at CJK", r"[\u4e00-\u9fa5\u3040-\u30ff]+"),
    _isolate(
        "deepseek-v3 pattern",
        rf"[!-/:-@\[-`{{-~][A-Za-z]+|(?:(?!{_SYMBOL})[^\r\n\p{{L}}])?[\p{{L}}\p{{M}}]+| ?{_SYMBOL}+[\r\n]*|{_SPACES}",
    ),
)

_NAMES = {
    "default": Split(_DEFAULT),
    "gpt-2 phi-2 mpt olmo jais roberta-bpe exaone4 gigachat a.x-4.0 mellum modern-bert trillion": Split((_GPT2,)),
    "granite-docling jina-es jina-de jina-v1-en jina-v2-es jina-v2-de jina-v2-code": Split((_GPT2,)),
    "llama-bpe llama3 llama-v3 falcon3 falcon-h1 lfm2 midm-2.0 jina-v5-nano": Split(
        _LLAMA3, whole_piece=True, adds_bos=True
    ),
    "glm4 glm5": Split(_LLAMA3, whole_piece=True),
    "dbrx smaug-bpe chatglm-bpe": Split(_LLAMA3),
    "qwen2 deepseek-r1-qwen stablelm2 kormo f2llmv2 domyn-edge megrez hunyuan solar-open grok-2": Split(_QWEN2),
    "qwen35": Split(_QWEN35),
    "gpt-4o llama4 kanana2 talkie minimax-m2": Split(_GPT4O),
    "inkling2 granite-embed-multi-97m": Split(_GPT4O, whole_piece=True),
    "tekken pixtral": Split(_TEKKEN, whole_piece=True, adds_bos=True),
    "deepseek-v3 hunyuan-dense hy_v4 joyai-llm": Split(_DEEPSEEK_V3),
    "deepseek-llm": Split(_DEEPSEEK_LLM),
    "deepseek-coder": Split(_DEEPSEEK_CODER),
    "falcon": Split(_FALCON),
    "starcoder refact smollm command-r codeshell exaone minerva-7b mellum2": Split((_DIGIT, _GPT2)),
}
SPLITS = {name: split for names, split in _NAMES.items() for name in names.split()}
# These need `pattern=`, which must not cost them their other settings. llama.cpp gives the rest of its names none.
WITHOUT_A_PATTERN = {
    **dict.fromkeys(["minicpm5", "youtu"], Split((), whole_piece=True)),
    **dict.fromkeys(["tekken-num3", "nemotron-3.5-embed"], Split((), whole_piece=True, adds_bos=True)),
    "chameleon": Split((), adds_bos=True),
}
