"""What texts cost and what vocabularies hold: corpora.py and vocabularies.py make the tables."""
