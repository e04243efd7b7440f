"""Names the frames on which a clip is physically impossible, and what Realism made of them."""

from collections.abc import Iterator

from ..fitting.stances import runs
from ..maths.rotation import Array
from ..model.verdict import Fault
from .outcome import CharacterResult
from .report import Finding

_CAPTIONS = {
    Fault.HANGS: "Hangs in the air",
    Fault.OFF_ITS_ARC: "Flies off its arc",
    Fault.OFF_BALANCE: "Off balance",
    Fault.SLIDES: "Foot slides",
    Fault.SINKS: "Sinks into the ground",
}
_FOUND = "{caption}: {who} at frames {frames}"
_MENDED = "{caption}: {who} at frames {frames}. Realism mended that"
_LEFT = (
    "Realism could not mend {who} at frames {frames}, and left those as they were."
    " Make what bears it a collider, or key its Contact"
)
_MOST_SPANS = 6


def weight_notes(outcome: CharacterResult) -> Iterator[Finding]:
    if not (verdict := outcome.character.verdict):
        return
    for fault, caption in _CAPTIONS.items():
        for text, is_so in ((_FOUND, verdict.mended < 0.5), (_MENDED, verdict.mended >= 0.5)):
            if (flags := (verdict.faults == fault) & is_so).any():
                body = int(verdict.bodies[flags.argmax()])
                yield _finding(outcome, text, flags, body, caption=caption)


def weight_warnings(outcome: CharacterResult) -> Iterator[Finding]:
    if (verdict := outcome.character.verdict) and verdict.failed.any():
        yield _finding(outcome, _LEFT, verdict.failed, 0)


def _finding(outcome: CharacterResult, text: str, flags: Array, body: int, **more: str) -> Finding:
    frames, spans = outcome.frames, runs(flags)
    named = [
        "..".join(map(str, sorted({frames[s[0]], frames[s[-1]]}))) for s in spans[:_MOST_SPANS]
    ]
    named += ["..."] * (len(spans) > _MOST_SPANS)
    return outcome.finding(text, spans[0].start, body, 0.0, frames=", ".join(named), **more)
