"""Runaway functions that are defined in a cell of a real kernel."""

import time

import psutil
import pytest
from jupyter_client.manager import start_new_kernel
from support import ROOT, marked, read

NO_THREADS = """
def refuse(thread):
    raise RuntimeError("can't start new thread")
tokviz.diagnosis.guard.threading = types.SimpleNamespace(Thread=type("Thread", (threading.Thread,), {"start": refuse}))
"""


class Kernel:
    def __init__(self):
        self.manager, self.client = start_new_kernel()
        self.process = psutil.Process(self.manager.provisioner.pid)

    def run(self, code, interrupt=False):
        """All that the cell shows. It is interrupted once it has shown something."""
        shown = []

        def note(message):
            content = message["content"]
            if text := content.get("text") or content.get("ename") or content.get("data", {}).get("text/plain"):
                if interrupt and not shown:
                    self.manager.interrupt_kernel()
                shown.append(text)

        self.client.execute_interactive(code, output_hook=note, timeout=60, stop_on_error=False)
        return "".join(shown)

    def is_at_rest(self):
        before = self.process.cpu_times().user
        time.sleep(0.4)
        return self.process.cpu_times().user - before < 0.05 and self.process.memory_info().rss < 500e6


@pytest.fixture(scope="module", params=marked(["", NO_THREADS], slow=[NO_THREADS]), ids=["threads", "no threads"])
def kernel(request):
    kernel = Kernel()
    setup = "import threading, types, tokviz\nfrom tokviz.exercises import check_step\n" + request.param
    assert kernel.run(setup) == kernel.run(read(ROOT / "tests/diagnosis/runaways.py")) == ""
    yield kernel
    kernel.client.stop_channels()
    kernel.manager.shutdown_kernel(now=True)


@pytest.mark.parametrize("call", ["check_step('merge', loop, timeout=600)", "tokviz.check('gpt2', loop, timeout=600)"])
def test_an_interrupt_ends_a_loop_that_catches_it(kernel, call):
    kernel.run("def loop(*_): display('begun'); catches_everything()")
    assert kernel.run(call, interrupt=True).endswith("KeyboardInterrupt")
    assert kernel.is_at_rest()


@pytest.mark.parametrize(
    ("loop", "seconds", "says"),
    [
        ("catches_everything", 0.2, "within 0.2 seconds"),
        ("prints", 1, "did not finish within"),
        ("doubles", 30, "100 MB"),
    ],
)
def test_the_limits_end_a_loop(kernel, loop, seconds, says):
    shown = kernel.run(f"check_step('merge', {loop}, timeout={seconds})")
    assert says in shown and len(shown) < 2_500
    assert kernel.is_at_rest()
