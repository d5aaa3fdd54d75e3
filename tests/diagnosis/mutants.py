"""Real tokenizers with one seeded fault each, run by the tokenizers library. The tests and the benchmark share them."""

import json
import random
import re
from functools import cache, partial

from support import DATA, FRAGMENTS, read, reference, tokenizers_bert, tokenizers_gpt2
from tokenizers import Tokenizer

import tokviz
from tokviz.pipeline.splitters import PATTERNS

KINDS = ("pattern", "token", "merge", "flag")
EDITS = [
    *((r"\p{L}", new) for new in (r"[a-zA-Z]", r"\w", r"\p{Ll}", r"[\p{L}\p{M}]", r"[\p{Lu}\p{Ll}]", r"\p{Alpha}")),
    *((r"\p{N}", new) for new in (r"[0-9]", r"\d", r"\p{N}{1,2}", r"[\p{Nd}\p{No}]")),
    *((r"\s", new) for new in (r"[ \t\n\r]", r"[\s\x{feff}]", r"\p{Z}", r"[\s\x1c-\x1f]")),
    *(("(?i:", "(?:"), (r"(?!\S)", ""), (r"(?!\S)", r"(?=\s)"), (r"\r\n", r"\n"), (" ?", ""), (" ?", " *")),
    *((" ?", r"\s?"), ("+", ""), ("+", "{1,16}"), ("*", "?"), ("'", "’"), ("'", "['’]"), ("]?", "]*")),
    *((f"|'{ending}", "") for ending in ("t", "re", "ve", "m", "ll", "d")),
]


@cache
def original(name):
    if name == "gpt2":  # with its pattern written out, so that it can be changed
        spec = json.loads(tokenizers_gpt2().to_str())
        split = {"type": "Split", "pattern": {"Regex": PATTERNS["gpt2"]}, "behavior": "Isolated", "invert": False}
        spec["pre_tokenizer"] = {
            "type": "Sequence",
            "pretokenizers": [split, {**spec["pre_tokenizer"], "use_regex": False}],
        }
        return json.dumps(spec)
    if name == "bert":
        return tokenizers_bert().to_str()
    path = DATA / name / "tokenizer.json" if name == "smollm2" else reference(f"vocabularies/{name}.tokenizer.json")
    return Tokenizer.from_str(read(path)).to_str()


@cache
def sound(name):
    theirs = Tokenizer.from_str(original(name))
    return theirs, tokviz.load(theirs)


def plant_pattern(spec, rng):
    pattern = spec["pre_tokenizer"]["pretokenizers"][0]["pattern"]
    source = pattern["Regex"]
    at, old, new = rng.choice(
        [(m.start(), old, new) for old, new in EDITS for m in re.finditer(re.escape(old), source)]
    )
    pattern["Regex"] = source[:at] + new + source[at + len(old) :]
    return f"{old} to {new or 'nothing'} at {at}", []


def plant_token(spec, rng):
    vocab, added = spec["model"]["vocab"], spec["added_tokens"]
    action = rng.choice(["swap ids", "swap ids", "drop an added token", "add a token"])
    if action == "swap ids":
        one, other = rng.sample(sorted(vocab), 2)
        ids = [vocab[one], vocab[other]]
        vocab[other], vocab[one] = ids
        return f"{action} {ids}", [[id] for id in ids]
    if action == "drop an added token":
        return f"{action} {added.pop(rng.randrange(len(added)))['content']}", []
    content = rng.choice(["<pad>", "[PAD]", "<|user|>", "<think>", "<image>", "<|sep|>", "<EOS>", "<speaker1>"])
    added.append({**added[-1], "id": len(vocab) + len(added), "content": content})
    return f"{action} {content}", []


def plant_merge(spec, rng):
    vocab, merges = spec["model"]["vocab"], spec["model"]["merges"]
    at = rng.randrange(len(merges))
    action = rng.choice(["drop", "move", "swap"])
    to = rng.randrange(len(merges))
    touched = [merges[at], merges[to]] if action == "swap" else [merges[at]]
    if action == "swap":
        merges[to], merges[at] = touched
    elif action == "move":
        merges.insert(to, merges.pop(at))
    else:
        del merges[at]
    # Every way in which another merge can compete for either half.
    rivals = [[left, right] for left, right in touched]
    for left, right in touched:
        rivals += [[a, left, right] for a, b in merges if b == left]
        rivals += [[left, right, b] for a, b in merges if a == right]
    return f"{action} {at}, {to}", [[vocab[part] for part in parts] for parts in rivals]


def plant_flag(spec, rng):
    def flags(node, path):
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            if isinstance(value, bool):
                yield node, key, f"{path}.{key}"
            elif isinstance(value, dict | list) and key not in ("vocab", "merges"):
                yield from flags(value, f"{path}.{key}")

    parts = [part for part in ("normalizer", "pre_tokenizer", "model", "added_tokens") if spec[part]]
    node, key, path = rng.choice(rng.choice([found for part in parts if (found := list(flags(spec[part], part)))]))
    node[key] = not node[key]
    return path, []


PLANT = {"pattern": plant_pattern, "token": plant_token, "merge": plant_merge, "flag": plant_flag}
SUBJECTS = {
    "pattern": ("gpt2", "gpt2", "qwen3"),
    "token": ("gpt2", "bert", "smollm2", "mistral-v1"),
    "merge": ("gpt2", "smollm2", "mistral-v1"),
    "flag": ("gpt2", "bert", "smollm2", "mistral-v1"),
}


def changes_an_id(name, mutant, suspects):
    """Looked for apart from `check`: where the fault was planted, in the corpora, and in random text."""
    theirs, ours = sound(name)
    words = [b"".join(ours.vocabulary[id].bytes for id in ids).decode(errors="ignore") for ids in suspects]
    words += [token.content for each in (theirs, mutant) for token in each.get_added_tokens_decoder().values()]
    texts = [f"{before}{word}{after}" for word in words for before in ("", "a", " ", "\n") for after in ("", " a", "a")]
    rng = random.Random(1)
    texts += ["".join(rng.choices(FRAGMENTS, k=50)) for _ in range(2000)]
    texts += [read(path)[:30_000] for path in sorted(reference("corpora").rglob("*.txt"))]
    return any(
        theirs.encode(text, add_special_tokens=False).ids != mutant.encode(text, add_special_tokens=False).ids
        for text in texts
    )


def outcome(seed):
    """What was planted, and "caught", "missed" or "harmless"."""
    rng, kind = random.Random(seed), KINDS[seed % len(KINDS)]
    name = rng.choice(SUBJECTS[kind])
    spec = json.loads(original(name))
    fault, suspects = PLANT[kind](spec, rng)
    mutant = Tokenizer.from_str(json.dumps(spec))
    found = tokviz.check(sound(name)[1], partial(mutant.encode, add_special_tokens=False))
    assert found.error is None, found.error
    if found.correct:
        return kind, f"{name}: {fault}", "missed" if changes_an_id(name, mutant, suspects) else "harmless"
    # A catch counts only if the library agrees that the two differ on that text.
    assert sound(name)[0].encode(found.text, add_special_tokens=False).ids != found.ids, (name, fault)
    return kind, f"{name}: {fault}", "caught"
