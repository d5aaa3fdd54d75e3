"""Patterns read from and written to a tokenizer.json, against Oniguruma as tokenizers runs it."""

import random

import pytest
from support import sample, texts
from tokenizers import Regex, Tokenizer, normalizers

import tokviz
from tokviz.formats.patterns import for_tokenizers, read_pattern

CASES = texts(120, extra=[*"²¼\u200c|~{},pLhkKiIı\x1b+€f", "a²b", "aab", "{,}", "ab\n", "pL", "aC"] * 3)
READ = r"""
    \w+ \W+ [\w]+ [^\w\s]+ [\W\d] \b\w \B. \h+ \H [\h-] \p{Word}+ \P{Word} \p{^XDigit} \N+ \O \e \R
    (?m). (?m:a.). (?m)a(?-m). ^. \n^ .$ .\Z .\z a(?i)b|c (a(?i)b|c)a (?i)\p{Lu} (?i)i (?i:'s|k) (?<x>a)b
    a{2}?b a{1,2}? \d{1,2}+ a{,2}b a{,} [a||b] [a~~b] [a-z&&[^b]] \x41 \x{e9} \u00e9 \<a [\[\]] \pL
    [[:alpha:]]+ [[:alnum:]]+ [[:digit:]]+ [[:upper:]]+ [[:lower:]]+ [[:space:]]+ [[:blank:]]+ [[:graph:]]+
    [[:print:]]+ [[:cntrl:]]+ [[:ascii:]]+ [[:punct:]]+ [[:xdigit:]]+ [[:word:]]+ [^[:^alpha:][:upper:]]
"""
WRITTEN = r"""
    \pL+|\pN+|\s+|[^\pL\pN\s] \PL \w+ \W [^\w\s]+ \b\w \B. (?s). (?s:.)a ^. .$ \xe9 [\xe0-\xff] \U0001f642
    a{2}?b \d{1,2}+ (?i)ab|c (?P<x>a)b \p{Script=Han} [[:alpha:][:digit:]]+ [a-z&&[^b]] \p{Greek}+
"""


def assert_alike(pattern, in_file):
    theirs = normalizers.Replace(Regex(in_file), "¤")
    for text in filter(None, (each[:20] for each in CASES)):  # Oniguruma gives up on long backtracking
        assert pattern.sub(lambda found: "¤", text) == theirs.normalize_str(text), (in_file, text)


@pytest.mark.parametrize("source", READ.split())
def test_reading(source):
    assert_alike(read_pattern(source, "tokenizers"), source)


@pytest.mark.parametrize("source", WRITTEN.split())
def test_writing(source):
    pattern = read_pattern(source)
    assert_alike(pattern, for_tokenizers(pattern))
    assert_alike(read_pattern(for_tokenizers(pattern), "tokenizers"), for_tokenizers(pattern))


def test_random_patterns():
    rng = random.Random(0)
    atoms = ["a", " ", ".", r"\w", r"\W", r"\s", r"\d", r"[^\w]", r"[a\W]", r"\p{L}", r"(?:a|\s)", "(?i:k)"]
    for _ in range(60):
        parts = [rng.choice(atoms) + rng.choice(["", "+", "++", "{1,2}", "{1,2}+", "+?"]) for _ in range(3)]
        source = rng.choice(["", r"\b", "^"]) + parts[0] + parts[1] + rng.choice(["", "$", r"\b"]) + "|" + parts[2]
        assert_alike(read_pattern(source, "tokenizers"), source)
        assert_alike(read_pattern(source), for_tokenizers(read_pattern(source)))


@pytest.mark.parametrize(
    "source", [r"\y", r"\X", r"\xe9", r"(?x)a b", r"(?~a)", r"[a-z--c]", r"(?i)[\p{Lu}]", r"\g<0>"]
)
def test_what_cannot_be_read_alike_is_refused(source):
    with pytest.raises(tokviz.TokvizError, match="not supported"):
        read_pattern(source, "tokenizers")


@pytest.mark.parametrize("source", [r"(?m)^.|.", r"[a-z--c]|.", r"[[:punct:]]|.", r"a(?i)b|.", r"(?i)\p{Lu}|."])
def test_what_cannot_be_written_alike_is_refused(source, tmp_path):
    tok = tokviz.train("the apple", 256, pattern=source).tokenizer
    with pytest.raises(tokviz.TokvizError, match=r"cannot go into a tokenizer\.json"):
        tok.save(tmp_path / "x.json")
    tok.save(tmp_path / "x.tiktoken")


def test_a_trained_pattern_keeps_its_letters_in_tokenizers(tmp_path):
    tok = tokviz.train(sample("prose"), 300, pattern=r"\pL+|\pN+|\s+|[^\pL\pN\s]").tokenizer
    tok.save(tmp_path / "x.json")
    theirs = Tokenizer.from_file(str(tmp_path / "x.json"))
    assert theirs.encode("the apple").ids == tok.encode("the apple")

    (tmp_path / "x.json").write_bytes(theirs.to_str().encode().replace(b"p{L}", b"pL"))
    with pytest.warns(UserWarning, match="without braces"):
        ours = tokviz.load(tmp_path / "x.json")
    assert ours.encode("the apple") == Tokenizer.from_file(str(tmp_path / "x.json")).encode("the apple").ids
