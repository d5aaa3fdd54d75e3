from itertools import pairwise

import pytest
from support import labels, load, tiktoken_gpt2

import tokviz
from tokviz.exercises import next_merge, where_are_the_cuts


@pytest.mark.parametrize("seed", range(5))
def test_next_merge_has_one_answer_which_is_the_lowest_rank(seed):
    question = next_merge(seed=seed)
    assert question.parts == next_merge(seed=seed).parts
    right = {pair for pair in pairwise(question.parts) if question.check(" ".join(pair)).correct}
    ranks = {pair: int(rank[5:].replace(",", "")) for pair, rank in question.puzzle.facts}
    assert {" + ".join(pair) for pair in right} == {min(ranks, key=ranks.get)}


def test_wrong_merges_are_told_which_mistake_they_match():
    toy = tokviz.from_merges(["c d", "e f", "a b", "cd e", "f g"])
    questions = (next_merge(toy, seed=seed, text="abcdefg") for seed in range(20))
    question = next(each for each in questions if len(each.parts) == 6)
    assert question.check("e f").correct
    for answer, mistake in {"cd e": "longest match", "a b": "leftmost", "b cd": "No merge", "f g": "rank 4"}.items():
        assert mistake in question.check(answer).explanation
    assert "Name two neighbours" in question.check("?").explanation
    assert question.check("e f") and not question.check("a b")


@pytest.mark.parametrize("name", ["gpt2", "bert", "t5", "gpt2+code-points"])
def test_a_restricted_tokenizer_asks_about_its_own_cuts(name):
    tok = load(name).restrict(tokviz.sample_text())
    question = where_are_the_cuts(tok, seed=1)
    word = "".join(question.parts).replace("·", " ")
    assert question.check(labels(tok.tokenize(word)).replace("##", "")).correct and question.puzzle.facts
    assert not question.check(word).correct


def test_wrong_cuts_are_told_which_mistake_they_match():
    question = where_are_the_cuts(text="gracefully")
    assert question.check("grace|fully").correct and question.check(" grace|fully").correct
    assert "longest match" in question.check("graceful|ly").explanation
    assert "rank 41" in question.check("graceful|ly").explanation
    assert "is not a token" in question.check("gracefu|lly").explanation
    assert "with a | at each cut" in question.check("grass").explanation


@pytest.mark.parametrize("tok", ["gpt2", "bert", "t5", tokviz.from_merges(["b c", "a b"])], ids=str)
def test_cuts_come_from_any_tokenizer(tok):
    question = where_are_the_cuts(tok, seed=4)
    word = "".join(question.parts).replace("·", " ")
    assert question.check(labels(load(tok).tokenize(word)).replace("##", "")).correct
    assert not question.check(word).correct


def word_of(question):
    return "".join(question.parts)


@pytest.mark.parametrize(
    ("ask", "name"), [(next_merge, "gpt2"), *((where_are_the_cuts, name) for name in ("gpt2", "bert", "t5"))]
)
def test_no_word_comes_twice_in_hundreds(ask, name):
    by_seed = [word_of(ask(name, seed=seed)) for seed in range(200)]
    question, by_button = ask(name, seed="week 1"), set()
    for _ in range(1000):
        by_button.add(word_of(question))
        question = question.another()
    assert (len(set(by_seed)), len(by_button)) == (200, 1000)


def test_a_short_text_gives_each_of_its_words_before_any_again():
    words = [word_of(where_are_the_cuts(seed=seed, text="otters herons otters swam")) for seed in range(-1, 5)]
    assert sorted(words[:3]) == ["·herons", "·otters", "·swam"] and words[3:] == words[:3]


def test_the_first_hundreds_of_words_are_cut_as_tiktoken_does_and_not_by_longest_match():
    greedy = load("gpt2").using("greedy-trie")
    for seed in range(400):
        question = where_are_the_cuts(seed=seed)
        word = word_of(question).replace("·", " ")
        ids = tiktoken_gpt2().encode(word)
        assert question.check("|".join(tiktoken_gpt2().decode([id]) for id in ids)).correct
        assert greedy.encode(word) != ids


def test_a_token_inside_a_word_is_named_with_its_mark():
    question = where_are_the_cuts("bert", text="untidy")
    said = question.check("un|tidy").explanation
    assert said.startswith("“##tidy” is not a token. “tidy” is one, but only at the start of a word.")
    assert question.check("unti|dy").explanation.startswith("“unti” is not a token. At each")
    assert question.check(labels(load("bert").tokenize("untidy"))).correct  # with its ##
