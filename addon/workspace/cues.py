"""What happens in the shot: hits, holds, blasts, acts and poses, in order of time."""

from bpy.types import Object, Scene

from .. import settings
from ..scene import cast, recipe
from . import selection
from .typed import Context

_chosen = 0  # the `session_uid` of the cue that was last clicked or added


def kind_of(cue: Object) -> str:
    own = settings.of(cue)
    if cast.is_figure(cue):
        return "POSE"
    if cast.is_act(cue):
        return "ACT"
    return "HIT" if own.hit.character else "HOLD" if cast.is_hold(cue) else "BLAST"


def frame_of(cue: Object) -> int:
    own = settings.of(cue)
    frames = {"HIT": own.hit.frame, "HOLD": own.hold.first, "BLAST": own.blast.frame}
    frames["POSE"] = own.pose.frame
    return int(frames.get(kind_of(cue), own.act.first))


def in_order(scene: Scene) -> list[Object]:
    return sorted(dict.fromkeys(recipe.cues(scene)), key=frame_of)


def current(context: Context) -> Object | None:
    """The active object if it is a cue; otherwise the cue that was last chosen."""
    cues = in_order(context.scene)
    chosen = (cue for cue in cues if cue.session_uid == _chosen)
    return context.object if context.object in cues else next(chosen, None)


def remember(cue: Object) -> None:
    global _chosen
    _chosen = cue.session_uid


def choose(context: Context, cue: Object) -> None:
    """Make `cue` the current one.

    In Object Mode it is selected too, ready to be moved or turned.
    """
    remember(cue)
    if context.mode == "OBJECT":
        selection.activate(context, cue)
