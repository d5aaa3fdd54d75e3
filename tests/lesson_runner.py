"""Run lessons in this Python, with no kernel, and compare what they show with their stored outputs.

It needs only IPython, so that it runs in Pyodide too. As a script, it runs the lessons that it is given;
--as-in-a-browser first takes away what a browser lacks.
"""

import _thread
import json
import os
import sys
import threading
from pathlib import Path

from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config


class ShowResult(DisplayHook):
    def write_output_prompt(self):
        pass

    def write_format_data(self, format_dict, md_dict=None):
        self.shell.display_pub.publish(format_dict)


class Shell(InteractiveShell):
    def enable_gui(self, gui=None):
        pass


def shown(printed, bundles):
    """A PNG's bytes differ from one matplotlib to the next, so only its presence counts."""
    return [printed, *([each.get("text/html") or each["text/plain"], "image/png" in each] for each in bundles)]


def stored(cell):
    printed = "".join("".join(output.get("text", "")) for output in cell["outputs"])
    bundles = [output["data"] for output in cell["outputs"] if "data" in output]
    return shown(printed, [{kind: "".join(data) for kind, data in each.items()} for each in bundles])


def difference(before, now):
    at = max(0, next((at for at, (a, b) in enumerate(zip(before, now)) if a != b), 0) - 40)
    return "same" if now == before else f"{before[at:]:.200} became {now[at:]:.200}"


def run_lesson(notebook):
    """For each code cell: "same", or the error that it raised, or what it showed instead."""
    shell = Shell.instance(displayhook_class=ShowResult, config=Config(HistoryManager={"enabled": False}))
    shell.reset()
    verdicts = []
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            with capture_output() as captured:
                error = shell.run_cell("".join(cell["source"])).error_in_exec
            now = shown(captured.stdout + captured.stderr, [output.data for output in captured.outputs])
            if error:
                verdicts.append(f"{type(error).__name__}: {error}".partition("\n")[0])
            else:
                verdicts.append(difference(repr(stored(cell)), repr(now)))
    return verdicts


def as_in_a_browser():
    def no_thread(*_, **__):
        raise RuntimeError("can't start new thread")

    def no_process_or_socket(event, _):
        if event in ("subprocess.Popen", "os.fork", "os.posix_spawn", "os.system", "socket.connect"):
            raise OSError("emscripten does not support this")

    threading.Thread.start = _thread.start_new_thread = no_thread
    sys.addaudithook(no_process_or_socket)
    sys.modules["_multiprocessing"] = None
    platform, sys.platform = sys.platform, "emscripten"
    import tokviz.errors

    sys.platform = platform  # the compiled libraries here are not emscripten's
    assert tokviz.errors.IN_BROWSER


if __name__ == "__main__":
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    if "--as-in-a-browser" in sys.argv:
        as_in_a_browser()
    paths = [Path(each) for each in sys.argv if each.endswith(".ipynb")]
    print(json.dumps({path.name: run_lesson(json.loads(path.read_bytes())) for path in paths}))
