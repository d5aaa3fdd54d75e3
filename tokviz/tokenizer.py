"""The tokenizer that users hold. It checks their arguments and leaves the work to its encoder."""

from collections.abc import Iterable
from itertools import groupby
from os import PathLike
from typing import Any

from .chat.control_tokens import chat_encoder, sanitized_parts
from .chat.rendering import render_chat
from .chat.tokens import Chat
from .core.arguments import checked_ids, checked_text
from .core.display import Shown
from .core.errors import TokvizError
from .corpus.counting import total_counts
from .corpus.documents import Corpus, documents
from .derived.restrict import restrict
from .derived.rewind import rewind
from .engine.encoder import Encoder
from .engine.quick import quick_ids
from .engine.recording import record_parts, record_run
from .engine.stages import Stages
from .engine.tokens import Tokenization
from .engine.trace import Trace
from .formats import saving
from .inspection.inspection import Inspection
from .inspection.row import read_row
from .pipeline import decoders
from .switches import Variant
from .vocabulary import NoSuchToken, Vocabulary


class Tokenizer(Shown):
    """Get one from `load`, `from_merges`, `from_tokens` or `train`. It never changes."""

    def __init__(self, base: Encoder, source: str, used: tuple[str, ...] = ()) -> None:
        self.variant = Variant(base, source, used)
        self.encoder = self.variant.encoder

    @property
    def _encoder(self) -> Encoder:
        """Another spelling of `encoder`, which users' schemes rely on."""
        return self.encoder

    @property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.encoder)

    @property
    def name(self) -> str:
        return self.variant.name

    @property
    def scheme(self) -> str:
        return self.encoder.scheme.unwrapped.name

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
        framing = self.encoder.framing
        frame = framing.around(add_special_tokens)
        ids = quick_ids(self.encoder, checked_text(text), split_special_tokens)
        return framing.finish(ids, frame, frame.room(max_length))

    def tokenize(
        self,
        text: str,
        *,
        add_special_tokens: bool = False,
        split_special_tokens: bool = False,
        max_length: int | None = None,
    ) -> Tokenization:
        """The tokens of `text` with their bytes, labels and offsets. The options are those of `encode`."""
        return self._run(text, add_special_tokens, split_special_tokens, max_length, with_steps=False)

    def trace(
        self,
        text: str,
        *,
        add_special_tokens: bool = False,
        split_special_tokens: bool = False,
        max_length: int | None = None,
    ) -> Trace:
        """Every step that the scheme takes on `text`. The options are those of `encode`."""
        return Trace(self._run(text, add_special_tokens, split_special_tokens, max_length, with_steps=True))

    def stages(self, text: str, *, add_special_tokens: bool = True) -> Stages:
        """The text as it stands after each stage: special tokens, normalize, split, scheme and framing."""
        return Stages(self.tokenize(text, add_special_tokens=add_special_tokens))

    def chat(
        self,
        messages: Any,
        *,
        add_generation_prompt: bool = False,
        tools: Any = None,
        chat_template: str | None = None,
        **variables: Any,
    ) -> Chat:
        """The tokens that a chat model is given for these messages, as by transformers' `apply_chat_template`."""
        options = {"add_generation_prompt": add_generation_prompt, "tools": tools, "chat_template": chat_template}
        base = chat_encoder(self.variant.base)
        tok = self if base is self.variant.base else Tokenizer(base, self.variant.source, self.variant.switches)
        rendered = render_chat(tok.encoder, messages, **options, **variables)
        if not rendered.markers:
            return Chat(tok.tokenize(rendered.text).run, rendered)
        parts = sanitized_parts(tok.encoder, rendered.text, rendered.markers)
        return Chat(record_parts(tok.encoder, rendered.text, self.variant.title, parts), rendered)

    def inspect(self, ids: Any, labels: Any = None) -> Inspection:
        """One row of ids, with what counts in the loss and what looks wrong. It also takes a library's encoding."""
        return Inspection(read_row(self.encoder, self.name, ids, labels))

    def _run(
        self, text: str, framed: bool, specials_as_text: bool, max_length: int | None, with_steps: bool
    ) -> Tokenization:
        run = record_run(
            self.encoder,
            checked_text(text),
            self.variant.title,
            with_steps=with_steps,
            add_special_tokens=framed,
            specials_as_text=specials_as_text,
            max_length=max_length,
        )
        return Tokenization(run)

    def decode(self, ids: Iterable[int], *, skip_special_tokens: bool = False, mark_unknown: bool = False) -> str:
        """The text of `ids`. An id outside the vocabulary is an error or, with `mark_unknown`, `(?)`."""
        lexicon = self.encoder.lexicon
        own = self._own_ids(ids, strict=not mark_unknown)
        if skip_special_tokens:
            own = [id for id in own if id not in lexicon.special]
        parts = []
        for known, group in groupby(own, key=lambda id: id in lexicon.spellings):
            stretch = list(group)
            parts.append(self.encoder.decoder(lexicon, stretch) if known else "(?)" * len(stretch))
        return "".join(parts)

    def decode_bytes(self, ids: Iterable[int]) -> bytes:
        """As `decode`, but the bytes of a character that the ids hold only in part are kept as they are."""
        return decoders.decode_bytes(self.encoder.decoder, self.encoder.lexicon, self._own_ids(ids, strict=True))

    def _own_ids(self, ids: Iterable[int], strict: bool) -> list[int]:
        spellings, framing = self.encoder.lexicon.spellings, self.encoder.framing
        given = checked_ids(ids)
        own = framing.inward(given)
        for at, id in enumerate(own):
            if strict and id not in spellings:
                lowest, highest = framing.outward([min(spellings), max(spellings)])
                raise NoSuchToken(
                    f"{self.name} has no token with id {given[at]} (at position {at}). "
                    f"Its ids lie between {lowest} and {highest}."
                )
        return own

    def using(self, *names: str) -> "Tokenizer":
        """A tokenizer with the same vocabulary and these switches, such as "greedy-trie" or "no-split".

        A switch takes the place of an earlier one that changed the same stage.
        """
        if not names:
            return self
        variant = self.variant.using(*names)
        return Tokenizer(variant.base, variant.source, variant.switches)

    def named(self, name: str) -> "Tokenizer":
        """The same tokenizer under another name, for tables and figures."""
        return Tokenizer(self.variant.base, checked_text(name, "The name"), self.variant.switches)

    def at(self, merges: int) -> "Tokenizer":
        """This rank-merge tokenizer as it stood after its first `merges` merges. Tokens keep their ids."""
        base = self.variant.base
        if base.lexicon.merges is None:
            raise TokvizError(f"{self.name} has no merges to rewind.")
        earlier = rewind(base, merges)
        if earlier is base:
            return self
        return Tokenizer(earlier, f"{self.variant.source} at {merges:,}", self.variant.switches)

    def restrict(self, corpus: Corpus, *, encoding: str = "utf-8") -> "Tokenizer":
        """A compact vocabulary: pad, BOS and EOS as 0, 1 and 2, then the tokens that `corpus` uses, sorted."""
        used = total_counts(documents(corpus, encoding), self.encoder, None, self.name)
        return Tokenizer(restrict(self.encoder, used.keys()), f"{self.name}, restricted")

    def save(self, path: str | PathLike[str], *, format: str | None = None) -> None:
        """Write tokenizer.json or, by `format` or the file's name, vocab.json, tiktoken or vocab.txt."""
        saving.save(self.encoder, self.name, path, format)

    def __repr__(self) -> str:
        return f"<Tokenizer {self.variant.title}, {len(self.vocabulary):,} tokens>"
