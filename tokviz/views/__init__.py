"""Results as HTML and as terminal text. results.py says which picture each result gets."""
