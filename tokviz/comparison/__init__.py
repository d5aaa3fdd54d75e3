"""Where two tokenizers differ, and why: compare.py on one text, diff.py on all texts.

`compare` lines the tokens up (alignment.py), finds the stage to blame (reasons.py), and says why (claims.py).
`diff` finds which parts differ (parts.py), words the changed stages and tokens (changes.py), and searches for an
example (search.py, with the texts of texts.py), which `compare` then explains.
chunks.py and incremental.py compare a long text in chunks, for the explorer.
"""
