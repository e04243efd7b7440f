"""What became of a hold. The texts may have the fields of `CharacterResult.finding`."""

from dataclasses import replace

from ..model.holds import Hold
from ..model.take import Performance

WARNINGS = {
    "out_of_reach": "The hold {other} is {mm} out of the reach of {who} at frame {frame}, so it"
    " takes nothing. Bring them closer, or choose another frame",
    "torn": "The hold {other} is torn from {who} at frame {frame}, since neither end can give way."
    " End it earlier, or give it a rope",
    "pin_out_of_reach": "{who} is {mm} from the place that it should hold on to at frame {frame},"
    " so it stays free. Bring them closer, or pin it on another frame",
}


def as_played(hold: Hold, performance: Performance) -> Hold:
    """On from when it took hold until it ended, in whatever way. It is never on if it missed."""
    events = [e for e in performance.events if e.other == hold.name and e.frame >= hold.frame]
    lead = next((e.frame - hold.frame for e in events if e.kind == "took_hold"), hold.lead)
    ends = (e for e in events if e.kind in {"let_go", "broke", "dropped", *WARNINGS})
    frames = next(
        (0 if e.kind == "out_of_reach" else e.frame - hold.frame for e in ends), hold.frames
    )
    return replace(hold, lead=lead, frames=frames, breaks_at=0.0)
