from .errors import TokvizError
from .formats.loading import load
from .formats.toy import from_merges, from_tokens
