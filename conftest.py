import gc
import os

import pytest
import support


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    support.running = item
    result = yield
    # What outlives a test is mostly cached vocabularies. Searching them for cycles would take a tenth of the run.
    gc.collect()
    gc.freeze()
    return result


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """On a laptop a test may skip for want of Chromium, the Hub or reference data. In CI that is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI allows no skips: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _docs_run_in_a_scratch_folder(request, tmp_path_factory, monkeypatch):
    if request.node.path.suffix == ".md":
        monkeypatch.chdir(tmp_path_factory.mktemp("docs"))


@pytest.fixture(params=["sample", pytest.param("whole", marks=pytest.mark.slow)])
def sweep(request):
    """For a loop over many cases. The test runs twice: on a seeded sample of them, and as a slow test on all."""
    return support.seeded_sample if request.param == "sample" else lambda cases, size: list(cases)
