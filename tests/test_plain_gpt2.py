from support import DATA, load, sample, texts

import tokviz
from tokviz.plain_gpt2 import GPT2

PLAIN = GPT2(DATA / "gpt2")


def test_it_gives_the_ids_of_the_full_tokenizer():
    samples = [*map(sample, ("prose", "code", "numbers")), *tokviz.parallel_texts().values()]
    for text in [*samples, *texts(500, extra=["<|endoftext|>", "<|endoftext"])]:
        ids = PLAIN.encode(text)
        assert ids == load("gpt2").encode(text), text
        assert PLAIN.decode(ids) == text


def test_it_decodes_every_token_as_the_full_tokenizer_does():
    ids = list(range(50_257))
    assert PLAIN.decode(ids) == load("gpt2").decode(ids)
