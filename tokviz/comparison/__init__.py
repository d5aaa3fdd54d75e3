"""Where two tokenizers differ, and why: compare.py on one text, diff.py on all texts.

`compare` lines the tokens up (alignment.py), finds the stage to blame (reasons.py), and says why (claims.py).
`diff` compares the tokenizers' parts (parts.py) and tokens (changes.py), and searches for an example (search.py).
"""
