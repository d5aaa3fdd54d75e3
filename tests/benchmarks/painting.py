"""From a key press to the next painted frame that shows its result, in real JupyterLab."""

from statistics import median

from lab import lab_in
from measure import bound
from support import REFERENCE

WATCH = """region => {
    window.painted = new Promise(resolve => {
        let pressed;
        document.addEventListener("keydown", event => (pressed = event.timeStamp), { once: true, capture: true });
        const observer = new MutationObserver(() => {
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - pressed)));
        });
        observer.observe(document.querySelector(`[data-region=${region}]`), { childList: true, subtree: true });
    });
}"""


def milliseconds(page, region, keys):
    times = []
    for key in keys:
        page.wait_for_timeout(250)
        page.evaluate(WATCH, region)
        page.keyboard.press(key)
        times.append(page.evaluate("Promise.race([painted, new Promise((_, no) => setTimeout(no, 20000))])"))
    return median(times)


def painting(scratch):
    text = f"open({str(REFERENCE / 'corpora/shakespeare.txt')!r}).read()"
    with lab_in(scratch) as lab:
        for size, most in ((10_000, 100), (100_000, 200)):
            page = lab.run(f"tokviz.explore({text}[:{size} - 20])")
            page.locator("textarea[data-trait]").press("Control+End")
            work = f"Explorer, two tokenizers, a key at {size:,} characters"
            bound(work, milliseconds(page, "rows", " the otters swam on"), "ms", most)
        page = lab.run(f"tokviz.explore_training(tokviz.train({text}, 4096))")
        page.locator(".tv-slider").fill("3000")
        bound("Training player, a step among 3,840", milliseconds(page, "slide", ["ArrowRight"] * 15), "ms", 100)
        page = lab.run("tokviz.explore_vocabulary('o200k_base')")
        for by in ("text", "pattern"):
            page.get_by_label("by", exact=True).select_option(by)
            page.get_by_label("search", exact=True).focus()
            keys = [*"inter", *["Backspace"] * 5]
            bound(f"Vocabulary browser, o200k, search by {by}", milliseconds(page, "found", keys), "ms", 200)
        lab.close()
