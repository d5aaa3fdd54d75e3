"""The tokenizer that users hold. It checks their arguments and leaves the work to its encoder."""

from collections.abc import Iterable
from functools import partial
from itertools import groupby
from os import PathLike
from typing import TYPE_CHECKING

from . import switches
from .encoder import Encoder
from .errors import TokvizError, whole_number
from .lexicon import GAP
from .pipeline.stage import Range
from .result import Shown
from .tokens import Piece, Recall, Tokenization
from .trace import Trace
from .vocabulary import NoSuchToken, Vocabulary

if TYPE_CHECKING:
    from .analysis.stages import Stages
    from .corpus import Corpus


class Tokenizer(Shown):
    """Get one from `load`, `from_merges`, `from_tokens` or `train`. It never changes."""

    def __init__(self, base: Encoder, source: str, used: tuple[str, ...] = ()) -> None:
        self._base, self._source, self._switches = base, source, used
        self._encoder = switches.apply(base, used, source)

    @property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self._encoder.lexicon)

    @property
    def name(self) -> str:
        return " · ".join((self._source, *self._switches))

    @property
    def scheme(self) -> str:
        return self._encoder.scheme.name

    @property
    def _title(self) -> str:
        """The name with the scheme in it, for the head of a row."""
        return self.name if self.scheme in self._switches else " · ".join((self._source, self.scheme, *self._switches))

    def encode(
        self,
        text: str,
        *,
        add_special_tokens: bool = False,
        split_special_tokens: bool = False,
        max_length: int | None = None,
    ) -> list[int]:
        """The ids of `text`.

        `add_special_tokens` frames them as the model expects (BOS/EOS, CLS/SEP). `split_special_tokens` reads
        the text of a special token as ordinary text. `max_length` cuts the end off, and keeps the frame.
        """
        return self._framed(self._encoder.ids(checked_text(text), split_special_tokens), add_special_tokens, max_length)

    def _framed(self, ids: list[int], asked: bool, max_length: int | None) -> list[int]:
        before, after = self._encoder.framing(asked)
        ids = [*before, *ids[: _room(max_length, len(before) + len(after))], *after]
        return [id + self._encoder.shift for id in ids] if self._encoder.shift else ids

    def tokenize(
        self,
        text: str,
        *,
        add_special_tokens: bool = False,
        split_special_tokens: bool = False,
        max_length: int | None = None,
    ) -> Tokenization:
        """The tokens of `text` with their bytes, labels and offsets. The options are those of `encode`."""
        return self._tokenize(text, add_special_tokens, split_special_tokens, max_length)

    def trace(
        self,
        text: str,
        *,
        add_special_tokens: bool = False,
        split_special_tokens: bool = False,
        max_length: int | None = None,
    ) -> Trace:
        """Every step that the scheme takes on `text`. The options are those of `encode`."""
        recall = self._encoder.recorder()
        tokenize = partial(self._tokenize, text, add_special_tokens, split_special_tokens, max_length, recall)
        if max_length is None:
            records = list(self._encoder.records(checked_text(text), split_special_tokens, recall))
        else:
            records = [piece._record for piece in tokenize()._pieces]
        ids = [id for record in records for id, _, _ in record.matches if id != GAP]
        return Trace(self._framed(ids, add_special_tokens, max_length), records, tokenize)

    def stages(self, text: str, *, add_special_tokens: bool = True) -> "Stages":
        """The text as it stands after each stage: special tokens, normalize, split, scheme and framing."""
        from .analysis.stages import Stages

        return Stages(self.tokenize(text, add_special_tokens=add_special_tokens))

    def _tokenize(
        self,
        text: str,
        framed: bool = False,
        specials_as_text: bool = False,
        max_length: int | None = None,
        traced: Recall | None = None,
        window: Range | None = None,
    ) -> Tokenization:
        frame = self._encoder.framing(framed)
        room = _room(max_length, len(frame[0]) + len(frame[1]))
        gaps: list[Range] = []
        pieces: list[Piece] = []
        count = 0
        for piece in self._encoder.pieces(checked_text(text), specials_as_text, gaps, window, traced):
            if room is not None:
                if count >= room:
                    gaps = [gap for gap in gaps if gap[0] < piece.start]
                    break
                count += sum(match[0] != GAP for match in piece._matches)
            pieces.append(piece)
        return Tokenization(text, self._title, self._encoder, pieces, gaps, frame, room)

    def decode(self, ids: Iterable[int], *, skip_special_tokens: bool = False, mark_unknown: bool = False) -> str:
        """The text of `ids`. An id outside the vocabulary is an error or, with `mark_unknown`, `(?)`."""
        lexicon = self._encoder.lexicon
        own = self._own_ids(ids, strict=not mark_unknown)
        kept = [id for id in own if not (skip_special_tokens and id in lexicon.special)]
        return "".join(
            self._encoder.decoder(lexicon, list(run)) if known else "(?)" * len(list(run))
            for known, run in groupby(kept, key=lexicon.spellings.__contains__)
        )

    def decode_bytes(self, ids: Iterable[int]) -> bytes:
        """As `decode`, but the bytes of a character that the ids hold only in part are kept as they are."""
        lexicon, own = self._encoder.lexicon, self._own_ids(ids, strict=True)
        if lexicon.byte_level or "\ufffd" in (text := self._encoder.decoder(lexicon, own)):
            return b"".join(lexicon.bytes_of[id] for id in own)
        return text.encode()

    def _own_ids(self, ids: Iterable[int], strict: bool) -> list[int]:
        spellings, shift = self._encoder.lexicon.spellings, self._encoder.shift
        own = [id - shift for id in checked_ids(ids)]
        for at, id in enumerate(own if strict else ()):
            if id not in spellings:
                raise NoSuchToken(
                    f"{self.name} has no token with id {id + shift} (at position {at}). "
                    f"Its ids lie between {min(spellings) + shift} and {max(spellings) + shift}."
                )
        return own

    def using(self, *names: str) -> "Tokenizer":
        """A tokenizer with the same vocabulary and these switches, such as "greedy-trie" or "no-split".

        A switch takes the place of an earlier one that changed the same stage.
        """
        if not names:
            return self
        changed = {stage for name in names for stage in switches.find(name).stages}
        kept = (name for name in self._switches if changed.isdisjoint(switches.find(name).stages))
        return Tokenizer(self._base, self._source, (*kept, *dict.fromkeys(names)))

    def named(self, name: str) -> "Tokenizer":
        """The same tokenizer under another name, for tables and figures."""
        return Tokenizer(self._base, checked_text(name), self._switches)

    def at(self, merges: int) -> "Tokenizer":
        """This rank-merge tokenizer as it stood after its first `merges` merges. Tokens keep their ids."""
        from .training.rewind import rewind

        return rewind(self, merges)

    def restrict(self, corpus: "Corpus", *, encoding: str = "utf-8") -> "Tokenizer":
        """A compact vocabulary: pad, BOS and EOS as 0, 1 and 2, then the tokens that `corpus` uses, sorted."""
        from .ports.restrict import restrict

        return restrict(self, corpus, encoding)

    def save(self, path: str | PathLike[str], *, format: str | None = None) -> None:
        """Write tokenizer.json or, by `format` or the file's name, vocab.json, tiktoken or vocab.txt."""
        from .formats.saving import save

        save(self, path, format)

    def __repr__(self) -> str:
        return f"<Tokenizer {self._title}, {len(self.vocabulary):,} tokens>"


def checked_text(text: str) -> str:
    if not isinstance(text, str):
        raise TokvizError(f"The text must be a str, not {type(text).__name__}.")
    return text


def checked_ids(ids: Iterable[int]) -> list[int]:
    try:
        if isinstance(ids, str | bytes):
            raise TypeError
        return [id.__index__() for id in ids]
    except (TypeError, AttributeError):
        raise TokvizError(f"Ids must be a flat list of whole numbers, not {ids!r:.80}.") from None


def _room(max_length: int | None, frame: int) -> int | None:
    name = "max_length, which counts the frame," if frame else "max_length"
    return None if max_length is None else whole_number(max_length, name, frame) - frame
