"""The `sinew` command. This process plans and prints; workers run Blender."""

import json
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NoReturn, cast

from ..atomic import replacing, require_writable
from ..errors import SinewError
from .arguments import parser
from .batch import run_batch
from .console import Console
from .jobs import ClipResult, Exit
from .options import Options
from .planning import plan

_WORST_FIRST = (Exit.NO_BLENDER, Exit.FAILED, Exit.TOO_DEEP, Exit.DONE)
_STOPPING = {signal.SIGINT: Exit.INTERRUPTED, signal.SIGTERM: Exit.TERMINATED}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit code."""
    try:
        with _exiting_on_signals():
            return _run(cast(Options, vars(parser().parse_args(argv))))
    except SystemExit as stop:
        return int(stop.code or 0)


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """So that workers are stopped and drafts removed. Blender has handlers of its own."""

    def stop(number: int, _: object) -> NoReturn:
        raise SystemExit(_STOPPING[signal.Signals(number)])

    with ExitStack() as handlers:
        for number in _STOPPING if threading.current_thread() is threading.main_thread() else ():
            handlers.callback(signal.signal, number, signal.signal(number, stop) or signal.SIG_DFL)
        yield


def _run(options: Options) -> int:
    console = Console(options["quiet"], options["verbose"])
    try:
        jobs = plan(options)
    except SinewError as error:
        console.error(str(error))
        return Exit.USAGE.value
    try:
        if options["report"]:
            require_writable(Path(options["report"]))
        results = run_batch(jobs, options, console)
        console.summary(results)
        if options["report"]:
            _write_report(Path(options["report"]), results)
    except SinewError as error:
        console.error(str(error))
        return Exit.FAILED.value
    return int(min((result.status for result in results), key=_WORST_FIRST.index))


def _write_report(path: Path, results: list[ClipResult]) -> None:
    shots = [
        {
            "input": result.source,
            "action": result.action,
            "output": result.output,
            "status": Exit(result.status).name.lower(),
            "error": result.error,
            **({"take": result.take} if result.take else {}),
            **result.report,
        }
        for result in results
    ]
    with replacing(path) as draft:
        text = json.dumps({"shots": shots}, indent=2, ensure_ascii=False)
        draft.write_text(text + "\n", "utf-8", "backslashreplace")
