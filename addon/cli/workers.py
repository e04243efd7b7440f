"""Run each job in a Blender process of its own, so that even a crash costs only that file."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from .console import Console
from .jobs import MARK, Exit, Job, Outcome


def run_jobs(jobs: list[Job], at_once: int | None, console: Console) -> list[Outcome]:
    started: list[subprocess.Popen[str]] = []
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with ThreadPoolExecutor(at_once or cores) as pool:
        try:
            results = [pool.submit(_run, job, console, started) for job in jobs]
            return [outcome for result in results for outcome in result.result()]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for process in started:
                process.terminate()


def _run(job: Job, console: Console, started: list[subprocess.Popen[str]]) -> list[Outcome]:
    outcomes, finished = [], False
    command, environment = _launch()
    with subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        assert process.stdin and process.stdout
        started.append(process)
        process.stdin.write(json.dumps(asdict(job)))
        process.stdin.close()
        for line in process.stdout:
            noise, _, message = line.partition(MARK)
            console.noise(noise)
            kind, content = json.loads(message or '["", null]')
            finished |= kind == "finished"
            if kind == "progress":
                console.progress(job.source, *content)
            elif kind == "outcome":
                outcomes.append(Outcome(**content))
                console.outcome(outcomes[-1])
    if not finished:
        error = (
            f'Blender stopped (code {process.returncode}) while working on "{job.source}".'
            " The file may be damaged; --verbose shows Blender's last words"
        )
        outcomes.append(Outcome(job.source, error=error, status=Exit.FAILED))
        console.outcome(outcomes[-1])
    return outcomes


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
