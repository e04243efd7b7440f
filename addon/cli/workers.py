"""Run each job in a Blender process of its own, so that even a crash costs only that file."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path

from ..atomic import discard
from ..processes.cores import CORES, cores
from .console import Console
from .jobs import MARK, BakeJob, ClipResult, Exit

_PATIENCE = 0.2  # seconds: on Windows, Ctrl+C does not end a wait
_KILLED = (-signal.SIGTERM, -9)  # a process's code after SIGTERM and SIGKILL


def run_jobs(jobs: list[BakeJob], at_once: int | None, console: Console) -> list[ClipResult]:
    """With fewer jobs than processes `at_once`, each may simulate in its share of them."""
    at_once = at_once or cores()
    workers = Workers(console, share=max(at_once // max(len(jobs), 1), 1))
    with ThreadPoolExecutor(at_once) as pool:
        try:
            futures = [pool.submit(workers.run, job) for job in jobs]
            while wait(futures, _PATIENCE).not_done:
                pass
            return [result for future in futures for result in future.result()]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            workers.stop()


class Workers:
    """The workers of one command, whose paths start at `folder`.

    Whichever of a worker and this process lives longer tidies up.
    """

    def __init__(self, console: Console, folder: str | None = None, share: int = 1) -> None:
        self._console, self._folder, self._share = console, folder, share
        self._started: list[subprocess.Popen[str]] = []
        self._stopped = threading.Event()

    def stop(self) -> None:
        self._stopped.set()
        for process in self._started:
            process.kill()

    def run(self, job: BakeJob) -> list[ClipResult]:
        results, finished = [], False
        with ExitStack() as leftovers, _start(job, self._folder, self._share, leftovers) as process:
            assert process.stdout
            self._started.append(process)
            if self._stopped.is_set():
                process.kill()
            for line in process.stdout:
                noise, _, message = line.partition(MARK)
                self._console.noise(noise)
                kind, content = json.loads(message if message.endswith("\n") else '["", null]')
                finished |= kind == "finished"
                if kind == "progress":
                    self._console.progress(job.source, *content)
                elif kind == "draft":
                    leftovers.callback(discard, Path(content))
                elif kind == "result":
                    results.append(ClipResult(**content))
                    self._console.result(results[-1])
        if not finished and not self._stopped.is_set():
            results.append(_lost(job, process.returncode))
            self._console.result(results[-1])
        return results


def _start(
    job: BakeJob, folder: str | None, share: int, leftovers: ExitStack
) -> subprocess.Popen[str]:
    """A worker for a `share` of the cores, which ends when its standard input is closed."""
    scratch = leftovers.enter_context(
        tempfile.TemporaryDirectory(prefix="sinew-", ignore_cleanup_errors=True)
    )
    command, environment = _launch()
    environment[CORES] = str(share)
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=environment | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        # Out of reach of Ctrl+C and of signals to the group, which this process answers for all.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    assert process.stdin
    with suppress(OSError):  # it died at once, and is reported as lost
        os.write(process.stdin.fileno(), json.dumps([asdict(job), scratch]).encode() + b"\n")
    return process


def _lost(job: BakeJob, code: int) -> ClipResult:
    cause = (
        "Something else ended it, such as the system when memory runs out"
        if code in _KILLED
        else "The file may be damaged; --verbose shows Blender's last words"
    )
    error = f'Blender stopped (code {code}) while working on "{job.source}". {cause}'
    return ClipResult(job.source, error=error, status=Exit.FAILED)


def _launch() -> tuple[list[str], dict[str, str]]:
    # Small matrices gain nothing from threads, which would only fight the other workers.
    environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONUTF8": "1"}
    if binary := "bpy" in sys.modules and sys.modules["bpy"].app.binary_path:
        return [binary, "--command", "sinew", "worker"], environment
    # The worker must find this very copy of Sinew, and the wheels that an extension has unpacked.
    paths = [environment.get("PYTHONPATH"), str(Path(__file__).parents[3])]
    paths += [path for path in sys.path if path.endswith("site-packages")]
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    return [sys.executable, "-P", "-m", "sinew.addon.cli.worker"], environment
