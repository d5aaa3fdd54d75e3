"""It runs in every Jupyter server of the environment. tests/browser has it in a real one."""

import subprocess
import sys
from copy import deepcopy

import ipywidgets
from IPython.core.formatters import DisplayFormatter
from nbformat.v4 import new_code_cell, new_notebook, new_output

import tokviz
from tokviz.cli.server import WIDGET_VIEW, before_saving


def cell(source, widget):
    data, metadata = DisplayFormatter().format(widget)
    return new_code_cell(source, outputs=[new_output("display_data", data, metadata=metadata)])


def saved(notebook):
    copy = deepcopy(notebook)
    before_saving({"type": "notebook", "content": copy}, path="a.ipynb")
    return copy


def test_only_the_views_of_our_own_widgets_are_dropped():
    slider = cell('pd.read_csv("~/tokviz-lessons/a.csv"); slider', ipywidgets.IntSlider())
    boxed = cell("VBox([tokviz.explore()])", ipywidgets.VBox([tokviz.explore()]))
    notebook = new_notebook(cells=[slider, boxed, cell("my_helper()", tokviz.explore())])
    expected = deepcopy(notebook)
    del expected.cells[2].outputs[0].data[WIDGET_VIEW]
    assert saved(notebook) == expected


def test_a_notebook_that_keeps_its_widgets_state_keeps_their_views():
    notebook = new_notebook(cells=[cell("tokviz.explore()", tokviz.explore())], metadata={"widgets": {}})
    assert saved(notebook) == notebook


def test_it_loads_next_to_nothing():
    code = "import sys, tokviz.cli.server; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    ours = {name for name in loaded if name.startswith(("tokviz", "regex"))}
    assert ours == {"tokviz", "tokviz.cli", "tokviz.cli.server", "tokviz.errors"}
