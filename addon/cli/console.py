"""What the command line prints: results on standard output, all else on standard error."""

import sys
import threading
from collections.abc import Iterator
from pathlib import Path

from ..ragdoll.report.report import Report
from .jobs import ClipResult, Exit


class Console:
    def __init__(self, quiet: bool = False, verbose: bool = False) -> None:
        self._quiet, self.is_verbose = quiet, verbose
        self._lock = threading.Lock()
        self._shown: dict[tuple[str, str], int] = {}
        self._open_line = ""
        self._errors: set[str] = set()

    def progress(self, source: str, stage: str, fraction: float) -> None:
        """On a terminal one line counts up. A log gets a line for each tenth."""
        step = 1 if sys.stderr.isatty() else 10
        percent = int(100 * fraction) // step * step
        if not self._quiet and self._shown.get((source, stage)) != percent:
            self._shown[source, stage] = percent
            self._print(f"{Path(source).name}: {stage} {percent}%", passing=step == 1)

    def note(self, text: str) -> None:
        if not self._quiet:
            self._print(text)

    def noise(self, text: str) -> None:
        if self.is_verbose and text.strip():
            self._print(text.rstrip())

    def result(self, result: ClipResult) -> None:
        if result.report:
            report = Report.from_dict(result.report)
            if self._quiet:
                for warning in report.warnings:
                    self._print(f"Warning: {result.source}: {warning.text}")
            else:
                self._print("\n".join(_lines(result, report)), to_stdout=True)
        if result.status != Exit.DONE:
            self.error(result.error)

    def error(self, message: str) -> None:
        if message not in self._errors:  # a bad preset is the same for every file
            self._errors.add(message)
            self._print(f"Error: {' '.join(message.splitlines())}")

    def summary(self, results: list[ClipResult]) -> None:
        if len(results) > 1 and not self._quiet:
            good = sum(result.status == Exit.DONE for result in results)
            self._print(f"{good} of {len(results)} succeeded", to_stdout=True)

    def _print(self, text: str, to_stdout: bool = False, passing: bool = False) -> None:
        stream = sys.stdout if to_stdout else sys.stderr
        # A console's code page may lack the letters of a name.
        encoding = stream.encoding or "utf-8"
        text = text.encode(encoding, "backslashreplace").decode(encoding)
        with self._lock:
            if self._open_line:
                print(f"\r{' ' * len(self._open_line)}\r", end="", file=sys.stderr, flush=True)
            self._open_line = text if passing else ""
            print(text, end="" if passing else "\n", file=stream, flush=True)


def _lines(result: ClipResult, report: Report) -> Iterator[str]:
    if result.take:
        yield f"{Path(result.source).name}: {result.take}"
    *findings, timing = str(report).splitlines()
    yield from [*findings, timing] if report.seconds else findings
    if result.output:
        yield f"Wrote {result.output}"
