"""Why ids are wrong: diagnose.py for one text, check.py for a whole program, inspection.py for a row of a batch.

The first two search through the known mistakes (wrong_schemes.py, wrong_stages.py) for those that fit (fits.py).
"""
