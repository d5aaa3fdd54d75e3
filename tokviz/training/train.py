"""`train`: from a corpus to a tokenizer and its history."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from ..byte_table import CHARACTERS
from ..corpus import Corpus, Document, count_pieces, documents
from ..errors import TokvizError, unknown_name, whole_number
from ..formats.file import MAX_TOKEN, MAX_TOTAL
from ..labels import label, plural
from ..lexicon import Lexicon
from ..pipeline.splitters import named_splitters
from ..progress import progress
from . import blueprints, merging, pruning
from .history import Merge, Rival, Round, Settings, Training

SCHEMES = ("rank-merge", "wordpiece", "unigram")
ALPHABETS = ("bytes", "characters")


class TooSmall(TokvizError):
    def __init__(self, least: int, message: str) -> None:
        super().__init__(message)
        self.least = least


def train(
    corpus: Corpus,
    vocab_size: int,
    *,
    scheme: str = "rank-merge",
    alphabet: str = "bytes",
    pattern: str | None = "gpt2",
    ties: str = "first-seen",
    special_tokens: Iterable[str] = (),
    encoding: str = "utf-8",
) -> Training:
    """Learn a vocabulary of `vocab_size` tokens, which counts the alphabet and the special tokens.

    `pattern` is "gpt2", "cl100k", "o200k", "whitespace", None or a regular expression. WordPiece and unigram
    always work over characters and, unless given another pattern, split as BERT and SentencePiece do.

    >>> [(merge.left, merge.right, merge.count) for merge in train("aaabdaaabac", 258).merges]
    [(b'a', b'a', 4), (b'aa', b'a', 2)]
    """
    settings = settings_for(vocab_size, scheme, alphabet, pattern, ties, special_tokens)
    training = learn(documents(corpus, encoding), settings)
    if training.stopped_early:
        warnings.warn(training.stopped_early, stacklevel=2)
    return training


def settings_for(
    vocab_size: int, scheme: str, alphabet: str, pattern: str | None, ties: str, special_tokens: Iterable[str]
) -> Settings:
    for kind, value, known in (
        ("scheme to train", scheme, SCHEMES),
        ("alphabet", alphabet, ALPHABETS),
        ("tie rule", ties, merging.TIES),
    ):
        if value not in list(known):
            raise unknown_name(kind, value, known)
    named_splitters(pattern)
    specials = [] if isinstance(special_tokens, str) else list(special_tokens)
    if isinstance(special_tokens, str) or not all(
        isinstance(each, str) and each[1:] and each.isprintable() for each in specials
    ):
        raise TokvizError(
            'special_tokens is a list of printable strings of two or more characters, such as ["<|end|>"].'
        )
    unknown = [blueprints.UNKNOWN[scheme]] if scheme in blueprints.UNKNOWN else []
    size = whole_number(vocab_size, "vocab_size", 1)
    return Settings(size, scheme, alphabet, pattern or "none", ties, tuple(dict.fromkeys(unknown + specials)))


def learn(texts: list[Document], settings: Settings) -> Training:
    unigram = settings.scheme == "unigram"
    blank = blueprints.scored(settings, [{}], 0) if unigram else blueprints.merged(settings, [], [], 0, 0)
    counts, _, size, excerpt = count_pieces(texts, blank)
    pieces = {blank.spell(piece): count for piece, count in counts.items()}
    if not pieces:
        raise TokvizError("The corpus is empty, or the split leaves nothing of it to learn from.")
    alphabet = _alphabet(pieces, blank.lexicon, settings)
    room = settings.vocab_size - len(settings.special_tokens)
    if (least := len(alphabet) + len(settings.special_tokens)) > settings.vocab_size:
        raise TooSmall(
            least,
            f"vocab_size is {settings.vocab_size:,}, but it must be at least {least:,}: "
            f"it counts an alphabet of {len(alphabet):,} and {plural(len(settings.special_tokens), 'special token')}.",
        )
    training = _prune(pieces, room, settings) if unigram else _merge(pieces, alphabet, room, blank.lexicon, settings)
    if stopped := training.stopped_early:
        reached = len(training.tokenizer.vocabulary)
        stopped = f"Training stopped early, at {reached:,} of {settings.vocab_size:,} tokens: {stopped}."
    return replace(training, _excerpt=excerpt, _bytes=size, stopped_early=stopped)


def _alphabet(pieces: Mapping[str, int], marks: Lexicon, settings: Settings) -> list[str]:
    if marks.byte_level:
        return [CHARACTERS[byte] for byte in merging.byte_order(settings.ties)]
    inner = set("".join(piece[1:] for piece in pieces))
    return sorted({piece[0] for piece in pieces} | {marks.prefix + each for each in inner})


def _merge(pieces: Mapping[str, int], alphabet: list[str], room: int, marks: Lexicon, settings: Settings) -> Training:
    ids = {token: id for id, token in enumerate(alphabet)}
    lexicon = Lexicon(dict(enumerate(alphabet)), ids, byte_level=marks.byte_level, prefix=marks.prefix)
    data, labels = lexicon.bytes_of, lexicon.label_of
    initial, choices = merging.learn(pieces, lexicon, settings.ties)
    merges, pairs, stopped, total = [], [], None, 0
    with progress("merging", room - len(alphabet), "merge") as bar:
        while len(ids) < room and not stopped:
            if (choice := next(choices, None)) is None:
                stopped = "the corpus has no pairs left to merge"
                break
            winner, *others = (
                Rival(data[a], data[b], count, score, (labels[a], labels[b])) for (a, b), count, score in choice.ranking
            )
            tie = bool(others) and others[0].score == winner.score
            merges.append(Merge(*winner, tie, tuple(others), choice.tokens, choice.made))
            pairs.append((choice.ranking[0][0], choice.made))
            total += (length := len(lexicon.spellings[choice.made]))
            if length > MAX_TOKEN // 2 or total > MAX_TOTAL - MAX_TOKEN:
                stopped = "its tokens were growing longer than a vocabulary file may hold"
            bar.update()
    build = partial(blueprints.merged, settings, list(ids), pairs, len(ids))
    return Training(settings, build, "", 0, initial, merges=merges, stopped_early=stopped)


def _prune(pieces: Mapping[str, int], room: int, settings: Settings) -> Training:
    estimates: list[pruning.Estimate] = []
    with progress("pruning", 0, "token") as bar:
        for estimate in pruning.learn(pieces, room):
            estimates.append(estimate)
            bar.total = len(estimates[0].scores) - room
            bar.update(len(estimate.dropped))
    rounds = [
        Round(
            len(scores) + len(settings.special_tokens),
            tokens,
            log_likelihood,
            tuple((label(token.replace("▁", " ").encode()), loss) for token, loss in dropped),
        )
        for scores, log_likelihood, tokens, dropped in estimates[1:]
    ]
    stopped = "too little of the corpus repeats" if len(estimates[-1].scores) < room else None
    build = partial(blueprints.scored, settings, [each.scores for each in estimates])
    return Training(settings, build, "", 0, estimates[0].tokens, rounds=rounds, stopped_early=stopped)
