"""The stages around a scheme. Start with trace.py, which runs them in order."""
