"""A pretrained rank-merge vocabulary as it stood part of the way through its training."""

from dataclasses import replace

from ..errors import TokvizError, whole_number
from ..schemes.ancestry import merges_in_order
from ..tokenizer import Tokenizer


def rewind(tok: Tokenizer, count: int) -> Tokenizer:
    base, old = tok._base, tok._base.lexicon
    if old.merges is None:
        raise TokvizError(f"{tok.name} has no merges to rewind.")
    merges = merges_in_order(old)
    count = whole_number(count, "The number of merges", 0, len(merges))
    if count == len(merges):
        return tok
    later = {made for _, (_, made) in merges[count:]} - {made for _, (_, made) in merges[:count]} - old.added
    spellings = {id: spelling for id, spelling in old.spellings.items() if id not in later}
    ids = {spelling: id for spelling, id in old.ids.items() if id not in later}
    kept = {pair: merge for pair, merge in merges[:count] if later.isdisjoint(pair)}
    lexicon = replace(old, spellings=spellings, ids=ids, merges=kept, whole_piece=False)
    encoder = replace(base, lexicon=lexicon, scheme=replace(base.scheme, lexicon=lexicon))
    return Tokenizer(encoder, f"{tok._source} at {count:,}", tok._switches)
