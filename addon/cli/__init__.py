"""`sinew bake` and `sinew demo`. This process plans and prints; workers run Blender."""

import json
from collections.abc import Sequence
from pathlib import Path

from ..atomic import replacing, require_writable
from ..errors import SinewError
from .arguments import parser
from .console import Console
from .jobs import Exit, Outcome
from .planning import plan
from .workers import run_jobs

_WORST_FIRST = (Exit.NO_BLENDER, Exit.FAILED, Exit.TOO_DEEP, Exit.DONE)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit code."""
    try:
        options = vars(parser().parse_args(argv))
    except SystemExit as stop:
        return int(stop.code or 0)
    console = Console(options["quiet"], options["verbose"])
    try:
        jobs = plan(options)
    except SinewError as error:
        console.error(str(error))
        return Exit.USAGE.value
    try:
        if options["report"]:
            require_writable(Path(options["report"]))
        outcomes = run_jobs(jobs, options.get("jobs"), console)
        console.summary(outcomes)
        if options["report"]:
            _write_report(Path(options["report"]), outcomes)
    except SinewError as error:
        console.error(str(error))
        return Exit.FAILED.value
    except KeyboardInterrupt:
        return Exit.INTERRUPTED.value
    return int(min((outcome.status for outcome in outcomes), key=_WORST_FIRST.index))


def _write_report(path: Path, outcomes: list[Outcome]) -> None:
    shots = [
        {
            "input": outcome.source,
            "action": outcome.action,
            "output": outcome.output,
            "status": Exit(outcome.status).name.lower(),
            "error": outcome.error,
            **outcome.report,
        }
        for outcome in outcomes
    ]
    with replacing(path) as draft:
        text = json.dumps({"shots": shots}, indent=2, ensure_ascii=False)
        draft.write_text(text + "\n", "utf-8", "backslashreplace")
