"""Chat templates: rendering.py makes the text, and chat.py its tokens."""
