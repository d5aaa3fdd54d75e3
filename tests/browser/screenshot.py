"""Take the README's picture of the explorer in real JupyterLab: `make screenshot`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from lab import lab_in

if __name__ == "__main__":
    with TemporaryDirectory() as folder, lab_in(Path(folder)) as lab:
        page = lab.run("tokviz.explore()", width=1240, scale=1.5)
        page.locator(".tv-position").wait_for()
        page.get_by_text("Next step").click()
        page.mouse.move(0, 0)
        page.wait_for_timeout(1000)
        page.locator(".tv-live").screenshot(path=sys.argv[1])
        lab.close()
