"""A progress bar for long work."""

import sys
from typing import Any


def progress(description: str, total: int, unit: str) -> Any:
    """A tqdm bar that appears after two seconds, in a notebook or a terminal, and never in a pipe."""
    from tqdm import tqdm

    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return tqdm(desc=description, total=total, unit=unit, unit_scale=True, delay=2, leave=False, disable=not watched)
