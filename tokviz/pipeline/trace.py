"""From a text to its tokens, keeping all that happens on the way. Every picture is drawn from this.

text → special tokens → normalize → split → cut each piece → add BOS and EOS
"""

from ..caching import BoundedDict, once_per_object
from ..schemes.lexicon import Match
from ..schemes.scheme import Record
from .encoder import Encoder
from .piece import Piece
from .results import Tokenization


def trace(
    encoder: Encoder,
    name: str,
    text: str,
    add_special_tokens: bool = False,
    split_special_tokens: bool = False,
    with_steps: bool = True,
    records: dict[str, Record] | None = None,
) -> Tokenization:
    """`tokenize` calls this too, without steps. `name` is the tokenizer's, and `records` may bring known pieces."""
    # 1. Special tokens, such as <|endoftext|>, come out first, so that nothing later can break them up.
    found = encoder.find_special_tokens(Piece.of(text), split_special_tokens)

    # 2. Normalize the rest. BERT turns "Café" into "cafe", and GPT-2 changes nothing.
    # Some added tokens are looked for only after that.
    normalized = encoder.normalize(found, split_special_tokens)

    # 3. Split it into pieces, roughly words: "Hello world" into "Hello" and " world".
    pieces, unmatched = encoder.split(normalized)

    # 4. The scheme cuts each piece into tokens. For BPE, see schemes/rank_merge.py.
    cut_pieces(encoder, pieces, with_steps, records)

    # 5. BOS and EOS go around them, if they are asked for.
    bos_and_eos = encoder.post_processor.when(add_special_tokens)

    return Tokenization(
        encoder=encoder,
        name=name,
        text=text,
        found=found,
        normalized=normalized,
        pieces=pieces,
        unmatched=unmatched,
        bos_and_eos=bos_and_eos,
        has_steps=with_steps,
        split_special_tokens=split_special_tokens,
    )


def cut_pieces(
    encoder: Encoder,
    pieces: list[Piece],
    with_steps: bool = True,
    records: dict[str, Record] | None = None,
    carry: float = 0,
) -> float:
    """Give each piece the record of how it is cut. A text that is in `records` already is not cut again.

    Skip `carry` on a first reading: only SentencePiece's unigram has one. It passes from each piece to the next.
    """
    records = {} if records is None else records
    for piece in pieces:
        if piece.added_id is not None:
            piece.record, carry = _one_token(encoder, piece.text, piece.added_id), 0
            continue
        scheme, carry = encoder.scheme.in_context(piece.text, carry)
        known = records if scheme is encoder.scheme else {}
        record = known.get(piece.text)
        if record is None:
            spelled = encoder.spell(piece.text)  # for GPT-2, as UTF-8 bytes: " the" is "Ġthe"
            record = Record(spelled, scheme.lexicon)
            record.matches = scheme.cut(spelled, record if with_steps else None)
            known[piece.text] = record
        piece.record = record
    return carry


def _one_token(encoder: Encoder, text: str, id: int) -> Record:
    spelled = encoder.spell(text)
    whole = [Match(id, 0, len(spelled))]
    return Record(spelled, encoder.lexicon, initial=whole, matches=whole)


@once_per_object
def kept_records(encoder: Encoder) -> BoundedDict[Record]:
    """Records without steps are small enough to keep from one call to the next."""
    return BoundedDict()
