"""Each lessons.json holds the code cells of a release's lessons, which users have copies of."""

import ast
import json
from pathlib import Path

import matplotlib
import pytest
from matplotlib import pyplot
from support import read, sampled

from tokviz.display import HtmlRepr
from tokviz.widgets.widget import Widget

LESSONS = {
    f"{path.parent.name}/{name}": cells
    for path in sorted(Path(__file__).parent.glob("*/lessons.json"))
    for name, cells in json.loads(read(path)).items()
}


@pytest.mark.parametrize("name", sampled(LESSONS, 7))
def test_a_released_lesson_runs_unchanged(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    namespace = {}
    for cell in LESSONS[name]:
        *statements, last = ast.parse(cell).body
        if not isinstance(last, ast.Expr):
            exec(cell, namespace)
            continue
        exec(compile(ast.Module(statements, []), name, "exec"), namespace)
        result = eval(compile(ast.Expression(last.value), name, "eval"), namespace)
        if isinstance(result, HtmlRepr):
            assert result._repr_html_()
        elif isinstance(result, Widget):
            assert "tv-error" not in str(result._repr_mimebundle_())
    pyplot.close("all")
