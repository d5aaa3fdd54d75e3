"""From a key press to the next painted frame that shows its result, in real JupyterLab."""

from statistics import median

from lab import lab_in
from measure import bound, row
from support import REFERENCE

WATCH = """region => {
    window.painted = new Promise(resolve => {
        let pressed;
        for (const type of ["keydown", "beforeinput"]) // an input method sends only the second
            document.addEventListener(type, event => (pressed ??= event.timeStamp), { once: true, capture: true });
        const observer = new MutationObserver(changes => {
            if (changes.every(({ target }) => target.closest(".tv-controls"))) return; // these need no kernel
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - pressed)));
        });
        observer.observe(document.querySelector(`[data-region=${region}]`), { childList: true, subtree: true });
    });
}"""


def milliseconds(page, region, keys, pause=250):
    times = []
    for key in keys:
        page.wait_for_timeout(pause)
        page.evaluate(WATCH, region)
        (page.keyboard.press if key.isascii() else page.keyboard.insert_text)(key)
        times.append(page.evaluate("Promise.race([painted, new Promise((_, no) => setTimeout(no, 20000))])"))
    return median(times)


def typing_at_the_end(lab, corpus, size, keys, tokenizers=()):
    page = lab.run(f"tokviz.explore(open({str(REFERENCE / 'corpora' / corpus)!r}).read()[:{size}], *{tokenizers})")
    page.locator(".tv-count").first.wait_for()
    page.locator("[data-pending]").first.wait_for(state="detached", timeout=120_000)
    page.locator("textarea[data-trait]").press("Control+End")
    return milliseconds(page, "rows", keys)


def painting(scratch):
    text = f"open({str(REFERENCE / 'corpora/shakespeare.txt')!r}).read()"
    with lab_in(scratch) as lab:
        for size in (100, 2_000, 10_000, 100_000):
            english = typing_at_the_end(lab, "shakespeare.txt", size, " the otters swam on")
            japanese = typing_at_the_end(lab, "wagahai-ja.txt", size, "今日はとても良い天気なので、公園に行く。")
            work = f"Explorer, two tokenizers, a key at {size:,} characters"
            bound(f"{work} of English", english, "ms", 100 if size < 100_000 else 200)
            figures = f"{japanese:.0f} ms", f"English: {english:.0f} ms", f"{japanese / english:.2f} ×"
            row(f"{work} of Japanese", *figures, "≤ 100 ms, ≤ 2 ×", japanese <= min(100, 2 * english))
        steps = milliseconds(lab.page, "player", "今日はとても良い天気なので", pause=1000)
        row("The same, until its steps follow", f"{steps:.0f} ms", "", "", "none", True)
        page = lab.run(f"tokviz.explore_training(tokviz.train({text}, 4096))")
        page.locator(".tv-slider").fill("3000")
        bound("Training player, a step among 3,840", milliseconds(page, "slide", ["ArrowRight"] * 15), "ms", 100)
        page = lab.run("tokviz.explore_vocabulary('o200k_base')")
        for by in ("text", "pattern"):
            page.get_by_text("Filter and sort").click()
            page.get_by_label("Search by").select_option(by)
            page.get_by_label("Search", exact=True).click()
            keys = [*"inter", *["Backspace"] * 5]
            bound(f"Vocabulary browser, o200k, search by {by}", milliseconds(page, "found", keys), "ms", 200)
        lab.close()
