"""No saved page passes 3 MB, and no cell's output 300 KB."""

import json

import pytest
from support import load, marked, read, reference, sample

import tokviz

FOUR = ["gpt2", "gpt2+greedy-trie", "bert", "t5"]


def japanese(size):
    return read(reference("corpora/wagahai-ja.txt"))[:size]


RESULTS = {
    "one letter": lambda: load("gpt2").tokenize("a" * 1000),
    "prose": lambda: load("gpt2").tokenize(sample("prose")),
    "dollars": lambda: load("gpt2").trace("$\\'\"&" * 2500),
    "long words": lambda: load("t5").trace(" ".join(f"antidisestablishmentarianism{'s' * size}" for size in range(20))),
    "dashes": lambda: load("gpt2+fewest-tokens").trace(" ".join("-" * size for size in range(40, 140, 10))),
    "four on Japanese": lambda: tokviz.compare(japanese(12_000), *FOUR),
    "training": lambda: tokviz.train(japanese(3000), 1000),
    "diagnosis": lambda: tokviz.diagnose("gpt2", japanese(3000), load("gpt2+code-points").encode(japanese(3000))),
    "no known cause": lambda: tokviz.diagnose("gpt2", sample("prose")[:3000], list(range(0, 4000, 3))),
}


def size(output):
    return len(json.dumps(output, ensure_ascii=False).encode())


@pytest.mark.parametrize(
    "name",
    marked(
        RESULTS, slow=["dollars", "dashes", "no known cause"], reference=["four on Japanese", "training", "diagnosis"]
    ),
)
def test_pages_and_outputs_stay_small(name, tmp_path):
    result = RESULTS[name]()
    result.save_html(tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size <= 3_000_000
    assert size(result._repr_html_()) <= 300_000


@pytest.mark.reference
def test_the_other_outputs_stay_small():
    text = japanese(20_000)
    shown = [load("gpt2").stages(text + "<|endoftext|>" * 200), load("bert").stages((text[:2500] + "[MASK]") * 130)]
    shown += [load("gpt2").tokenize(text).targets(), tokviz.scheme_disagreement(text, "gpt2", cases=500)]
    assert max(size(each._repr_html_()) for each in shown) <= 300_000
    for widget in (tokviz.explore(text, *FOUR), tokviz.explore_training(tokviz.train(text[:3000], 300))):
        assert size(widget._repr_mimebundle_()) <= 300_000
