"""Do the jobs of a command: each variation as a job of its own, and then those that gather them."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..atomic import require_writable
from .console import Console
from .farm import farm
from .jobs import BakeJob, ClipResult
from .workers import run_jobs

Runner = Callable[[list[BakeJob]], list[ClipResult]]


def run_batch(jobs: list[BakeJob], options: dict[str, Any], console: Console) -> list[ClipResult]:
    with ExitStack() as stack:
        run: Runner = partial(run_jobs, at_once=options.get("jobs"), console=console)
        if address := options.get("scheduler"):
            run = stack.enter_context(farm(address, console))
        return in_rounds(jobs, run, stack)


def in_rounds(jobs: list[BakeJob], run: Runner, stack: ExitStack) -> list[ClipResult]:
    """If a take of a file fails, that file's are not gathered: the set would lack one unseen."""
    jobs = [replace(job, store=_store(job, stack)) for job in jobs]
    results = run([part for job in jobs for part in _parts(job)])
    last = []
    for job in (job for job in jobs if job.store):
        own = [result for result in results if result.source == job.source]
        if all(result.stored for result in own):
            own.sort(key=lambda result: result.action)
            takes = [{"file": r.stored, "take": r.take, "action": r.action} for r in own]
            output = job.output if job.options["one_file"] else ""
            last.append(replace(job, output=output, gathers=takes))
    return results + run(last)


def _parts(job: BakeJob) -> list[BakeJob]:
    count = job.options.get("variations")
    return [replace(job, variation=index) for index in range(count)] if count else [job]


def _store(job: BakeJob, stack: ExitStack) -> str:
    """A folder for the takes that are to be gathered. A farm sees only the shared ones."""
    options = job.options
    sheet = (options.get("sheet") or "").replace("{name}", Path(job.source).stem)
    if sheet:
        require_writable(Path(sheet))
    if options["command"] != "bake" or not (options["one_file"] or sheet):
        return ""
    output = Path(job.output if options["one_file"] else sheet)
    require_writable(output)
    beside = output.absolute().parent if options["scheduler"] else None
    folder = TemporaryDirectory(prefix=".sinew-", dir=beside, ignore_cleanup_errors=True)
    return stack.enter_context(folder)
