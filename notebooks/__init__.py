"""The lessons that `tokviz lab` copies to a working folder."""
