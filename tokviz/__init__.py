from .errors import TokvizError
from .formats.loading import load
from .formats.toy import from_merges, from_tokens
from .analysis.comparison import compare
from .views.launch import explore
