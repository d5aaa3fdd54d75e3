"""Use an installed `tokviz` command in an empty folder, as .ci/installs does: installed.py COMMAND FOLDER."""

import subprocess
import sys
from pathlib import Path

from lab import Lab, chromium, serve
from playwright.sync_api import expect

if __name__ == "__main__":
    command, folder = sys.argv[1], Path(sys.argv[2])
    for name, ids in {"gpt2": "31373 995", "bert": "7592 2088", "t5": "21820 296"}.items():
        shown = subprocess.check_output([command, "show", "-t", name, "hello world"], cwd=folder, encoding="utf-8")
        assert shown.splitlines()[-1] == ids, shown
    with serve(folder, [command]) as (url, token), chromium() as browser:
        lab = Lab(browser, folder, url, token)
        page = lab.open("00-start.ipynb")
        lab.run_all()
        expect(page.locator(".tv-live .tv-why")).to_contain_text("rank 41")
        lab.close()
    print(f"{command}: show and lab work")
