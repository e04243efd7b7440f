"""What became of a hold. The texts may have the fields of `CharacterResult.finding`."""

from dataclasses import replace

import numpy as np

from ..maths.rotation import Array
from ..model.holds import Hold
from ..model.shot import Character
from ..model.take import Performance

WARNINGS = {
    "out_of_reach": "The hold {other} is {mm} out of the reach of {who} at frame {frame}, so it"
    " takes nothing. Bring them closer, or choose another frame",
    "torn": "The hold {other} is torn from {who} at frame {frame}, since neither end can give way."
    " End it earlier, or give it a rope",
    "pin_out_of_reach": "{who} is {mm} from the place that it should hold on to at frame {frame},"
    " so it stays free. Bring them closer, or pin it on another frame",
    "pose_blocked": "The pose {other} puts {who} into the scenery at frame {frame}, so that part"
    " stops short. Move it out",
}
_ENDS = {"let_go", "broke", "dropped", *WARNINGS}


def grips(character: Character, performance: Performance, body: int, early: int) -> Array:
    """(frames,): the radius of what `body` has hold of, or will within `early` frames; else NaN."""
    girths = np.full(len(performance.motion), np.nan)
    known = {hold.name: hold.girth for hold in character.holds}
    events = [event for event in performance.events if event.body == body]
    for taken in (event for event in events if event.kind == "took_hold"):
        later = (e for e in events if e.other == taken.other and e.frame >= taken.frame)
        end = min((e.frame for e in later if e.kind in _ENDS), default=len(girths))
        girths[max(taken.frame - early, 0) : end] = known.get(taken.other, 0.02 * character.size)
    return girths


def as_played(hold: Hold, performance: Performance) -> Hold:
    """`hold` with the frames on which it really held, which are none if it missed."""
    events = [e for e in performance.events if e.other == hold.name and e.frame >= hold.frame]
    lead = next((e.frame - hold.frame for e in events if e.kind == "took_hold"), hold.lead)
    end = next((event for event in events if event.kind in _ENDS), None)
    frames = (0 if end.kind == "out_of_reach" else end.frame - hold.frame) if end else hold.frames
    return replace(hold, lead=lead, frames=frames, breaks_at=0.0)
