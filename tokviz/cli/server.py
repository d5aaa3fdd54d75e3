"""A Jupyter server extension, so that a saved notebook opens with the pictures of its tokviz widgets.

A saved widget with no kernel behind it reopens as "model not found". Without its view, its still picture shows.
Every Jupyter server of the environment loads this file, so it imports nothing else of tokviz.
"""

from collections.abc import Mapping
from typing import Any

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def before_saving(model: Mapping[str, Any], **_: object) -> None:
    """Other widgets keep their views, as do all in a notebook that saves its widgets' state."""
    notebook = model.get("content")
    if model.get("type") != "notebook" or not notebook or "widgets" in notebook.get("metadata", {}):
        return
    for cell in notebook.get("cells", ()):
        for output in cell.get("outputs", ()):
            if "tokviz" in output.get("metadata", {}):  # Widget._repr_mimebundle_ puts it there
                output.get("data", {}).pop(WIDGET_VIEW, None)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(before_saving)
