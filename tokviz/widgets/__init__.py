"""Live widgets, one to a file. widget.py is what they share."""
