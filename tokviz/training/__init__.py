"""Learning a vocabulary. Start with bpe.py, the plain algorithm; train.py is the way in."""
