"""Running someone's encoder, a Python callable or a command, so that it can neither hang nor crash the caller."""

import json
import os
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import Any

from ..errors import TokvizError, checked_ids, refuse_in_browser
from .guard import Allowance, Breach, Guard, Stopped
from .pasted_ids import parse_ids

Program = Callable[[Sequence[str]], list[list[int]]]  # the ids for each of several texts
MAX_OUTPUT = 2**26
BATCH = 100_000  # characters for one run of a program; a longer text gets the time limit once for each such length


class ProgramError(TokvizError):
    text = ""  # the text it failed on, where that is known


class Raised(ProgramError):
    pass


def _quoted(text: str) -> str:
    return ascii(text) if len(text) <= 100 else f"a text of {len(text):,} characters, {text[:40]!a}…,"


def _time_for(texts: Sequence[str], timeout: float) -> float:
    return timeout * (1 + max(map(len, texts)) // BATCH)


def _ids_from(encode: Callable[[str], Any], text: str) -> list[int]:
    try:
        result = encode(text)
    except BaseException as error:  # whatever someone's code raises is the verdict on it
        raise Raised(f"on {_quoted(text)} it raised {type(error).__name__}: {error!s:.300}") from None
    try:
        return checked_ids(getattr(result, "ids", result))
    except Exception:
        raise ProgramError(f"on {_quoted(text)} it returned {result!r:.80}, which is not a list of ids.") from None


def from_callable(encode: Callable[[str], Any], timeout: float) -> Program:
    """`timeout` is for each text."""
    printing = Allowance()

    def run(texts: Sequence[str]) -> list[list[int]]:
        guard = Guard(_time_for(texts, timeout))
        current = ""

        def one(text: str) -> list[int]:
            nonlocal current
            guard.restart_clock()
            current = text
            return _ids_from(encode, text)

        try:
            with printing.enforced():
                return guard.run(lambda: list(map(one, texts)))
        except Stopped:
            if guard.breach is Breach.DEPTH:
                failure: ProgramError = Raised(
                    f"on {_quoted(current)} it raised RecursionError: its calls went too deep."
                )
            else:
                failure = ProgramError(f"on {_quoted(current)} it gave no answer within {guard.seconds:g} seconds.")
        except ProgramError as error:
            failure = error
        failure.text = current
        raise failure

    return run


def _output(command: str, given: bytes, timeout: float) -> str:
    with TemporaryFile() as stdin, TemporaryFile() as stdout, TemporaryFile() as stderr:
        stdin.write(given)
        stdin.seek(0)
        try:
            words = shlex.split(command) if os.name == "posix" else command
            process = subprocess.Popen(words or [""], stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True)
        except (OSError, ValueError) as error:
            raise ProgramError(f"{command!r} could not be started: {error}.") from None
        try:
            deadline = time.monotonic() + timeout
            while process.poll() is None:
                if time.monotonic() > deadline:
                    raise ProgramError(f"it did not finish within {timeout:g} seconds.")
                if any(os.fstat(stream.fileno()).st_size > MAX_OUTPUT for stream in (stdout, stderr)):
                    raise ProgramError(f"it printed over {MAX_OUTPUT >> 20} MB.")
                time.sleep(0.01)
        finally:
            with suppress(ProcessLookupError):  # on POSIX, whatever it started goes too
                if os.name == "posix":
                    os.killpg(process.pid, signal.SIGKILL)
                else:
                    process.kill()
            process.wait()
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode:
            last = stderr.read(MAX_OUTPUT).decode(errors="replace").strip()[-300:]
            raise Raised(f"it exited with status {process.returncode}. {last}".strip())
        return stdout.read(MAX_OUTPUT).decode(errors="replace")


def _as_line(text: str) -> str:
    """JSON lets three characters stand that some languages' readers take for line ends."""
    escapes = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
    return json.dumps(text, ensure_ascii=False).translate(escapes) + "\n"


def from_command(command: str, timeout: float) -> Program:
    """The command reads one JSON string per line until its input ends, and prints one line of ids for each."""
    refuse_in_browser("run a command", "Give tokviz.check a Python function, or paste the ids into explore_ids.")

    def run(texts: Sequence[str]) -> list[list[int]]:
        given = "".join(map(_as_line, texts)).encode(errors="backslashreplace")
        try:
            lines = _output(command, given, _time_for(texts, timeout)).splitlines()
        except Raised as error:
            raise Raised(f"on {_quoted(texts[0])} {error}") if len(texts) == 1 else error from None
        try:
            answers = list(map(parse_ids, lines))
        except TokvizError as error:
            raise ProgramError(f"it printed something other than ids. {error}") from None
        if len(answers) != len(texts):
            raise ProgramError(
                f"it must print a line of ids for each line it reads, but gave {len(lines)} for {len(texts)}."
            )
        return answers

    return run
