"""Send jobs to a Dask cluster. There each starts a Blender process, as it would here.

The extension's zips leave this file out, since Blender has no Dask.
"""

# mypy: disable-error-code="no-untyped-call"

import logging
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import asdict
from importlib import import_module
from typing import Any

from distributed import Client, Future, Worker, get_worker

from ..errors import SinewError
from .console import Console
from .jobs import BakeJob, ClipResult, Exit, Runner
from .version import version
from .workers import Workers

_PATIENCE = 15  # seconds for the scheduler to answer, and for cancelled jobs to end
_LOOK = 0.1  # seconds between two looks at a job
_Fields = dict[str, Any]  # of a dataclass, which a machine without Sinew can unpickle
_Future = Future[list[_Fields] | str]


@contextmanager
def farm(address: str, console: Console) -> Iterator[Runner]:
    """Dask gives the jobs of a worker that dies to another. No job outlives the block."""
    with _logging(console.is_verbose):
        try:
            client = Client(address, timeout=_PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            message = f'No Dask scheduler answers at "{address}". Check the address'
            raise SinewError(message) from error
        with client:
            if not client.nthreads():
                console.note(f'Waiting for a worker to join "{address}"')
            yield lambda jobs: _run(client, address, console, jobs)


def bake_here(fields: _Fields, folder: str) -> list[_Fields]:
    """On a worker. Dask cannot stop a task, so this one looks whether it is still wanted."""
    worker, workers = get_worker(), Workers(Console(quiet=True), folder)
    task = worker.state.tasks[worker.get_current_task()]
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(workers.run, BakeJob(**fields))
        while wait([running], _LOOK).not_done:
            if task.state == "cancelled":
                workers.stop()
                running.result()
                raise InterruptedError
        return [asdict(result) for result in running.result()]


def _run(client: Client, address: str, console: Console, jobs: list[BakeJob]) -> list[ClipResult]:
    futures = {client.submit(_task(), asdict(job), os.getcwd(), pure=False): job for job in jobs}
    results: dict[_Future, list[ClipResult]] = {}
    try:
        while len(results) < len(futures):
            time.sleep(_LOOK)
            if client.status != "running" or any(future.cancelled() for future in futures):
                raise SinewError(
                    f'The Dask scheduler at "{address}" has stopped, or cannot be reached.'
                    " Start it, and run the command again"
                )
            for future in [future for future in futures if future not in results and future.done()]:
                results[future] = _results(future, futures[future])
                for result in results[future]:
                    console.result(result)
    finally:
        _cancel(client, [future for future in futures if future not in results])
    return [result for future in futures for result in results[future]]


def _task() -> Callable[[_Fields, str], list[_Fields] | str]:
    """Nested, so that it is sent whole and runs on a worker with any Sinew, or none."""
    ours = version()

    def bake(fields: _Fields, folder: str) -> list[_Fields] | str:
        try:
            theirs = import_module("sinew.addon.cli.version").version()
        except ImportError:
            return "no Sinew, or an older one"
        if theirs != ours:
            return f"Sinew {theirs}"
        results: list[_Fields] = import_module("sinew.addon.cli.farm").bake_here(fields, folder)
        return results

    return bake


def _results(future: _Future, job: BakeJob) -> list[ClipResult]:
    try:
        answer = future.result()
    except Exception as error:  # Dask passes on whatever went wrong there
        text = f'The cluster could not bake "{job.source}": {error}'
        if isinstance(error, FileNotFoundError | PermissionError):
            text += ". Each worker needs the same folders, and the right to use them"
        return [ClipResult(job.source, error=text, status=Exit.FAILED)]
    if isinstance(answer, str):
        raise SinewError(f"A worker of the cluster has {answer}. Install Sinew {version()} on each")
    return [ClipResult(**fields) for fields in answer]


def _cancel(client: Client, futures: list[_Future]) -> None:
    """Returns once the workers have ended their Blenders, so that nothing is written later."""
    keys, deadline = {future.key for future in futures}, time.monotonic() + _PATIENCE

    def is_busy(dask_worker: Worker) -> bool:
        return bool(keys & dask_worker.state.tasks.keys())

    if futures and client.status == "running":
        with suppress(OSError):  # without a scheduler, its workers end by themselves
            client.cancel(futures)
            while any(client.run(is_busy, on_error="ignore").values()):
                if time.monotonic() > deadline:
                    return
                time.sleep(_LOOK)


@contextmanager
def _logging(is_on: bool) -> Iterator[None]:
    """Dask logs a traceback for each lost connection, which only --verbose should show."""
    before = logging.root.manager.disable
    logging.disable(before if is_on else logging.CRITICAL)
    try:
        yield
    finally:
        logging.disable(before)
