import lite
import pytest
from lab import CHROMIUM, NO_CHROMIUM, lab_in


@pytest.fixture(scope="session")
def running_lab(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip(NO_CHROMIUM)
    with lab_in(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture
def lab(running_lab):
    running_lab.errors.clear()
    yield running_lab
    running_lab.close()
    assert [error for error in running_lab.errors if "blob:" in error] == []  # where anywidget runs our scripts


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    lite.build(folder, "--no-outputs")
    with lite.host(folder) as server:
        yield server


@pytest.fixture
def chromium(running_lab):
    return running_lab.browser.browser_type  # a process can have only one Playwright


@pytest.fixture
def visitor(server, chromium, tmp_path):
    with lite.visit(chromium, tmp_path, server.url) as visitor:
        yield visitor
        assert visitor.elsewhere() == []
