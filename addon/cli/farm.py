"""Send jobs to a Dask cluster. There each starts a Blender process, as it would here."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, as_completed
from contextlib import contextmanager
from functools import partial

from ..errors import SinewError
from .console import Console
from .jobs import BakeJob, ClipResult, Exit
from .workers import run_job

_PATIENCE = 15  # seconds for the scheduler to answer


@contextmanager
def farm(address: str, console: Console) -> Iterator[Callable[[list[BakeJob]], list[ClipResult]]]:
    """Dask gives the jobs of a worker that dies to another."""
    try:
        from distributed import Client
    except ImportError as error:
        raise SinewError('--scheduler needs Dask. Run: pip install "sinew[farm]"') from error
    try:
        client = Client(address, timeout=_PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise SinewError(f'No Dask scheduler answers at "{address}". Check the address') from error
    with client:
        if not client.nthreads():  # type: ignore[no-untyped-call]
            console.note(f'Waiting for a worker to join "{address}"')
        yield partial(_run, client.get_executor(pure=False), console)  # type: ignore[no-untyped-call]


def _run(executor: Executor, console: Console, jobs: list[BakeJob]) -> list[ClipResult]:
    futures = {executor.submit(run_job, job, os.getcwd()): job for job in jobs}
    results = {}
    for future in as_completed(futures):
        results[future] = _results(future, futures[future])
        for result in results[future]:
            console.result(result)
    return [result for future in futures for result in results[future]]


def _results(future: Future[list[ClipResult]], job: BakeJob) -> list[ClipResult]:
    try:
        return future.result()
    except Exception as error:  # Dask passes on whatever went wrong there
        text = (
            f'The cluster could not bake "{job.source}": {error!r}.'
            " Each worker needs this version of Sinew, and the same folders"
        )
        return [ClipResult(job.source, error=text, status=Exit.FAILED)]
