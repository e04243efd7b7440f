"""Do the jobs of a command: each variation as a job of its own, and then those that gather them."""

import secrets
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ..atomic import require_writable
from ..errors import SinewError
from .console import Console
from .jobs import BakeJob, ClipResult, Runner
from .options import Options
from .workers import run_jobs


def run_batch(jobs: list[BakeJob], options: Options, console: Console) -> list[ClipResult]:
    with ExitStack() as stack:
        run: Runner = partial(run_jobs, at_once=options.get("jobs"), console=console)
        if address := options.get("scheduler"):
            try:
                from .farm import farm
            except ImportError as error:
                raise SinewError(
                    "--scheduler needs Sinew's Python package, and Dask."
                    ' Run: pip install "dask[distributed]"'
                ) from error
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
    """A folder for the takes that are to be gathered."""
    options = job.options
    sheet = (options.get("sheet") or "").replace("{name}", Path(job.source).stem)
    if sheet and not options.get("scheduler"):
        require_writable(Path(sheet))
    if options["command"] != "bake" or not (options["one_file"] or sheet):
        return ""
    output = Path(job.output if options["one_file"] else sheet)
    if options["scheduler"]:
        return _shared_folder(output, stack)
    require_writable(output)
    return stack.enter_context(TemporaryDirectory(prefix=".sinew-", ignore_cleanup_errors=True))


def _shared_folder(output: Path, stack: ExitStack) -> str:
    """Near `output`, where a farm sees it. Its workers may be other users, and make the folders.

    Anyone may write in it, but only those who are told its name can find it.
    """
    near = next(folder for folder in output.absolute().parents if folder.exists())
    require_writable(near / output.name)
    made = TemporaryDirectory(prefix=".sinew-", dir=near, ignore_cleanup_errors=True)
    outer = Path(stack.enter_context(made))
    inner = outer / secrets.token_hex(16)
    inner.mkdir()
    inner.chmod(0o777)
    outer.chmod(0o711)
    return str(inner)
