"""Everything around the scheme: added tokens, normalizers, splitters and decoders."""
