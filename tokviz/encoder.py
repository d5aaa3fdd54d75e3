"""The stages of one tokenizer, and the two ways through them.

    text → added tokens → normalize → split → scheme → frame

`ids` is the quick way. `pieces` keeps offsets, and everything that is drawn comes from it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

from .lexicon import GAP, Lexicon, Match, Memo, Rebuilt
from .pipeline import cuts
from .pipeline.added import AddedToken, Finder, Part
from .pipeline.decoders import Decoder, concatenate
from .pipeline.normalizers import SURROGATES
from .pipeline.splitters import Splitter
from .pipeline.stage import Range, Rewriter, Span, Stage, check_growth, run
from .record import Record
from .schemes.scheme import Scheme
from .tokens import Piece, Recall

V = TypeVar("V")


class Cache(Memo[str, V]):
    """Results for short pieces. When full it starts again, which keeps hits free of bookkeeping."""

    MAX_ENTRIES, MAX_PIECE = 500_000, 100

    def __missing__(self, key: str) -> V:
        if len(key) > self.MAX_PIECE:
            return self.compute(key)
        if len(self) >= self.MAX_ENTRIES:
            self.clear()
        value = self[key] = self.compute(key)
        return value


@dataclass(frozen=True, eq=False, repr=False)
class Encoder(Rebuilt):
    lexicon: Lexicon
    scheme: Scheme
    added: tuple[AddedToken, ...] = ()
    normalizers: tuple[Rewriter, ...] = ()
    splitters: tuple[Stage, ...] = ()
    spelling: Rewriter | None = None  # applied to each piece last: the byte table
    frame: tuple[tuple[int, ...], tuple[int, ...]] = ((), ())  # what add_special_tokens puts before and after
    decoder: Decoder = concatenate
    forced: tuple[tuple[int, ...], tuple[int, ...]] = ((), ())  # put around every text, asked for or not
    shift: int = 0  # added to every id on the way out
    first: tuple[Rewriter, ...] = ()  # applied to the whole text, before added tokens are looked for
    components: Mapping[str, Any] | None = None  # the tokenizer.json that the stages were built from, for saving

    def normalize(self, text: str) -> str:
        return "".join(run(self.normalizers, text))

    @cached_property
    def finders(self) -> tuple[Finder, Finder]:
        """For the added tokens that are looked for before normalizing, and after."""
        late = (
            token if token.verbatim else token._replace(content=self.normalize(token.content))
            for token in self.added
            if token.normalized
        )
        return Finder(token for token in self.added if not token.normalized), Finder(late)

    def parts(
        self, text: str, specials_as_text: bool, aligned: bool = True, within: Range | None = None
    ) -> Iterator[Part]:
        """The added tokens, and the normalized text between them."""
        early, late = self.finders
        whole = Span.of(text).cut(*within or (0, len(text)))
        if not whole.text.isascii():
            whole = SURROGATES.follow(whole)
        for stage in self.first:
            whole = stage.follow(whole)
        for span, id in early.split(whole, specials_as_text):
            if id is not None:
                yield span, id
                continue
            for stage in self.normalizers:
                span = stage.follow(span) if aligned else Span.of(stage.rewrite(span.text))
                check_growth(len(text), len(span.text))
            yield from late.split(span, specials_as_text)

    @cached_property
    def positional(self) -> bool:
        return any(stage.positional for stage in self.splitters)

    @cached_property
    def may_cut(self) -> bool:
        """Whether a text can be encoded in parts, at the places that pipeline/cuts.py finds."""
        local = self.scheme.independent and not (self.first or self.positional)
        return local and cuts.are_safe(self.added, self.normalizers, self.splitters)

    def spell(self, piece: str) -> str:
        return self.spelling.rewrite(piece) if self.spelling else piece

    @cached_property
    def chunking(self) -> tuple[tuple[Stage, ...], tuple[Stage, ...]]:
        """The splitters up to the first that cuts, and the rest, whose work can be cached with the scheme's."""
        first = next((at for at, stage in enumerate(self.splitters) if isinstance(stage, Splitter)), -1)
        return self.splitters[: first + 1], self.splitters[first + 1 :]

    @cached_property
    def chunk_ids(self) -> Cache[tuple[int, ...]]:
        ids, spell, rest = self.scheme.ids, self.spell, self.chunking[1]
        if not rest:
            return Cache(lambda piece: tuple(ids(spell(piece))))
        return Cache(lambda chunk: tuple([id for piece in run(rest, chunk) for id in ids(spell(piece))]))

    @cached_property
    def matches(self) -> Cache[list[Match]]:
        return Cache(lambda piece: self.scheme.cut(self.spell(piece)))

    def ids(self, text: str, specials_as_text: bool = False) -> list[int]:
        """The ids, with no frame and no shift."""
        ids: list[int] = []
        for part, id in self.parts(text, specials_as_text, aligned=self.positional):
            if id is not None:
                ids.append(id)
            elif self.scheme.independent and not self.positional:
                ids += chain.from_iterable(map(self.chunk_ids.__getitem__, run(self.chunking[0], part.text)))
            else:
                texts = self.split_text(part)
                for piece, scheme in zip(texts, self.scheme.in_context(texts)):
                    ids += [match[0] for match in self._cut(piece, scheme) if match[0] != GAP]
        return ids

    def tally(self, texts: Iterable[str]) -> Counter[int]:
        """How often each id occurs. Pieces are counted first, so each distinct one is looked up once."""
        ids, chunks = Counter[int](), Counter[str]()
        for text in texts:
            if self.positional or not self.scheme.independent:
                ids.update(self.ids(text))
                continue
            for part, id in self.parts(text, False, aligned=False):
                if id is None:
                    chunks.update(run(self.chunking[0], part.text))
                else:
                    ids[id] += 1
        for chunk, count in chunks.items():
            for id in self.chunk_ids[chunk]:
                ids[id] = ids.get(id, 0) + count
        return ids

    def _cut(self, piece: str, scheme: Scheme) -> Sequence[Match]:
        return self.matches[piece] if scheme is self.scheme else scheme.cut(self.spell(piece))

    def split_text(self, part: Span) -> list[str]:
        return [span.text for span in self.split(part, [])] if self.positional else run(self.splitters, part.text)

    def split(self, span: Span, gaps: list[Range], window: Range | None = None) -> list[Span]:
        spans = [span]
        for stage in self.splitters:
            spans = [new for old in spans for new in stage.align(old, gaps, window)]
            if isinstance(stage, Rewriter):
                check_growth(len(span.text), sum(len(new.text) for new in spans))
        return spans

    def found(self, text: str, id: int) -> Record:
        """The record of an added token, which takes no steps."""
        whole = [(id, 0, len(spelling := self.spell(text)))]
        return Record(spelling, self.lexicon, initial=whole, matches=whole)

    def recorder(self) -> Recall:
        """Traces a piece under a scheme, once."""
        return Memo[tuple[str, Scheme], Record](lambda key: key[1].trace(self.spell(key[0]))).__getitem__

    def records(self, text: str, specials_as_text: bool, recall: Recall) -> Iterator[Record]:
        for part, id in self.parts(text, specials_as_text, aligned=self.positional):
            if id is not None:
                yield self.found(part.text, id)
            else:
                texts = self.split_text(part)
                yield from map(recall, zip(texts, self.scheme.in_context(texts)))

    def pieces(
        self,
        text: str,
        specials_as_text: bool,
        gaps: list[Range],
        window: Range | None = None,
        traced: Recall | None = None,
    ) -> Iterator[Piece]:
        """Each piece with its tokens. With a window, pieces away from it may be left out."""
        recall = traced or self.recorder()
        if window and not self.scheme.independent:
            window = 0, window[1]
        within = cuts.around(text, window) if window and self.may_cut else None
        for part, id in self.parts(text, specials_as_text, within=within):
            if id is not None:
                yield Piece(self, part, [(id, 0, len(part.text))])
            elif not window or (part.starts[0] <= window[1] and part.ends[-1] >= window[0]):
                spans = self.split(part, gaps, window)
                for span, scheme in zip(spans, self.scheme.in_context(span.text for span in spans)):
                    matches = recall((span.text, scheme)).matches if traced else self._cut(span.text, scheme)
                    yield Piece(self, span, matches, scheme, recall)

    def framing(self, asked: bool) -> tuple[tuple[int, ...], tuple[int, ...]]:
        return (self.frame[0] if asked else ()) or self.forced[0], (self.frame[1] if asked else ()) or self.forced[1]
