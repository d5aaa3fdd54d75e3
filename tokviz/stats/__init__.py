"""Texts in bulk: reading them as documents, and counting what an encoder makes of them."""
