"""Timing, side by side, and the table that comes of it."""

import gc
import subprocess
import sys
import time


def seconds(work, prepare=lambda: None, repeats=1):
    """The best of some runs, each on something freshly prepared."""
    times = []
    for _ in range(repeats):
        subject = prepare()
        gc.collect()
        start = time.perf_counter()
        work() if subject is None else work(subject)
        times.append(time.perf_counter() - start)
    return min(times)


def in_new_process(timed, setup="import tokviz.formats.loading", repeats=1):
    """The seconds that `timed` takes in a new interpreter, and that process's peak memory in MB."""
    peak = "int(next(line for line in open('/proc/self/status') if 'VmHWM' in line).split()[1]) / 1000"
    code = f"{setup}\nimport time\n_ = time.perf_counter()\n{timed}\nprint(time.perf_counter() - _, {peak})"
    runs = (subprocess.check_output([sys.executable, "-c", code], text=True).split() for _ in range(repeats))
    return min((float(taken), float(memory)) for taken, memory in runs)


def row(work, ours, peer, figure, target, met):
    print(f"| {work} | {ours} | {peer} | {figure} | {target}{'' if met else ' (missed)'} |", flush=True)


def ratio(work, ours, peer, theirs, most=None):
    target = f"≤ {most} ×" if most else "none"
    row(
        work,
        f"{ours:.2f} s",
        f"{peer}: {theirs:.2f} s",
        f"{ours / theirs:.2f} ×",
        target,
        not most or ours <= most * theirs,
    )


def bound(work, value, unit, most, peer=""):
    row(work, f"{value:,.{2 if unit == 's' else 0}f} {unit}", peer, "", f"≤ {most:,} {unit}", value <= most)


def race(work, ours, peer, theirs, most=None, rounds=5, summary=min):
    """Two timings in turns, so that a busy spell on the machine does not fall on one side alone."""
    best, rival = map(summary, zip(*((ours(), theirs()) for _ in range(rounds))))
    ratio(work, best, peer, rival, most)
