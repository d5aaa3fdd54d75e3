"""Loading and saving tokenizers. loading.py and saving.py are the ways in; reading.py has the table of formats."""
