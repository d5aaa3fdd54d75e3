import io

import pytest
from matplotlib.figure import Figure
from support import load, sample

import tokviz
from tokviz import plot

AWKWARD = r"$\frac$ costs $5 世界 🦦 ᚠ مرحبا"


def training():
    return tokviz.train(sample("prose")[:2000], 300)


FIGURES = {
    "tokenization": lambda ax: plot.tokenization(AWKWARD, "gpt2", "t5", tokviz.from_tokens([r"$\frac$", "🦦"]), ax=ax),
    "merge_tree": lambda ax: plot.merge_tree(
        r"$\a$🦦", tokviz.from_merges(["$ \\", "$\\ a", "$\\a $", "$\\a$ 🦦"]), ax=ax
    ),
    "merge_counts": lambda ax: plot.merge_counts(training(), ax=ax),
    "compression": lambda ax: plot.compression(training(), sample("code"), ax=ax),
    "token_lengths": lambda ax: plot.token_lengths("gpt2", "bert", ax=ax),
    "make_up": lambda ax: plot.make_up("bert", "t5", by="script", ax=ax),
    "overlap": lambda ax: plot.overlap("bert", "t5", ax=ax),
    "rank_frequency": lambda ax: plot.rank_frequency(AWKWARD, "gpt2", "t5", ax=ax),
    "language_cost": lambda ax: plot.language_cost(
        {AWKWARD: "a", "b": "世界"}, "gpt2", "t5", relative_to=AWKWARD, ax=ax
    ),
    "scheme_disagreement": lambda ax: plot.scheme_disagreement(sample("prose"), "gpt2", ax=ax),
}


def new_axes():
    return Figure().subplots()


@pytest.mark.filterwarnings("error")  # a missing glyph is a warning, and bad mathematics an exception
@pytest.mark.parametrize("name", plot.__all__)
def test_each_figure_draws_on_the_given_axes(name):
    ax = new_axes()
    assert FIGURES[name](ax) is ax
    ax.figure.savefig(io.BytesIO(), format="png")
    assert ax.get_xlabel() or name == "tokenization"


def test_a_tokenizer_keeps_its_colour():
    other = load("gpt2").at(10)
    first, second = (plot.token_lengths(*pair, ax=new_axes()).lines for pair in (("bert", other), (other, "bert")))
    assert first[0].get_color() == second[1].get_color() != first[1].get_color() == second[0].get_color()


def test_the_unknown_share_stands_beside_the_cost():
    ax = plot.language_cost({"English": "a b c d", "Japanese": "日本語"}, "t5", ax=new_axes())
    assert any("50.0% unknown" in text.get_text() for text in ax.texts)


def test_the_curve_is_the_historys():
    history = training()
    sizes, ratios = plot.compression(history, ax=new_axes()).lines[0].get_data()
    assert (sizes[0], ratios[0], sizes[-1]) == (256, 1, 300)
    assert ratios[-1] == 2000 / len(history.tokenizer.encode(sample("prose")[:2000]))
