"""An edit in a long text beside one in a short text: in the kernel, and from the key press to the painted frame."""

import time
from statistics import median

from lab import lab_in
from measure import row
from painting import typing_at_the_end
from support import REFERENCE, read

import tokviz

TOKENIZERS = {
    "GPT-2": "gpt2",
    "T5": "t5",
    "Qwen3": str(REFERENCE / "vocabularies/qwen3.tokenizer.json"),
    "Mistral": str(REFERENCE / "vocabularies/mistral-v1.model"),
    "GPT-2 with `no-split`": "gpt2+no-split",
}
TEXTS = {"English": REFERENCE / "corpora/shakespeare.txt", "Japanese": REFERENCE / "corpora/wagahai-ja.txt"}
SHORT, LONG = 2_000, 100_000


def report(work, short, long):
    row(work, f"{long:.0f} ms", f"{SHORT:,}: {short:.0f} ms", f"{long / short:.2f} ×", "≤ 3 ×", long <= 3 * short)


def in_kernel(tok, text):
    """The median over typing at three places, with the totals known before each."""
    explorer, times = tokviz.explore(text, tok), []
    for at in (len(text) // 4, len(text) // 2, len(text)):
        while "data-pending" in explorer._regions["tools"]:
            explorer._act("count", "")
        for typed, letter in enumerate(" otters", at):
            text = text[:typed] + letter + text[typed:]
            start = time.perf_counter()
            explorer.set_state({"text": text, "_caret": typed + 1})
            times.append(1000 * (time.perf_counter() - start))
    return median(times)


def editing(scratch):
    cases = [
        (f"{name}, {language}", source, path) for name, source in TOKENIZERS.items() for language, path in TEXTS.items()
    ]
    for name, source, path in cases:
        tok = tokviz.load(source)
        report(f"In the kernel: {name}", *(in_kernel(tok, read(path)[:size]) for size in (SHORT, LONG)))
    with lab_in(scratch) as lab:
        for name, source, path in cases:
            times = (typing_at_the_end(lab, path.name, size, " otters swam", [source]) for size in (SHORT, LONG))
            report(f"To paint: {name}", *times)
        lab.close()
