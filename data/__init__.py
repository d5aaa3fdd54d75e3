"""Bundled vocabularies and sample texts; README.md gives their origins and terms."""
