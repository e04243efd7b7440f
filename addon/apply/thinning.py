"""Leave out the keys that the skin can do without."""

from contextlib import ExitStack
from dataclasses import replace
from itertools import count, pairwise

import numpy as np
from bpy.types import Constraint, Object, PoseBone
from mathutils import Matrix

from ..progress import portion
from ..ragdoll.maths.rotation import Array
from .marks import Marks
from .nudging import rotation_of, rotation_path
from .posing_rig import PosingRig, Work, copy_of
from .tracks import Track

_SHARES = (0.7, 0.45, 0.3, 0.15, 0.05, 0.0)  # of the tolerance, that one control may use up
_OVERSTATED = 2  # by the levers of all controls together, which seldom pull the same way


def thin(
    rig: PosingRig,
    marks: Marks,
    tracks: list[Track],
    frames: range,
    reached: list[Array],
    tolerance: float,
    is_shared: bool,
    kept: Array,
) -> Work[tuple[list[Array], list[Array]]]:
    """Which frames of each track get a key, and the rig's pose on each frame with only those.

    Errors add up along a limb, and a nearly straight IK limb magnifies them. So the rig itself is
    asked, and the frames on which it strays from what it `reached` get more keys. Those that are
    `kept` always have one.
    """
    shown, played = list(reached), [track.values for track in tracks]
    levels = np.zeros(len(frames), int)
    shared = shared_rows(tracks, _OVERSTATED * tolerance, kept) if is_shared else None
    for turn in count():
        rows, last, played = [], played, []
        for track in tracks:
            allowed = tolerance * np.take(_SHARES, levels)
            rows.append(needed_rows(track, allowed, kept) if shared is None else shared)
            played.append(track.between(rows[-1]))
            yield 1 - 0.5**turn
        changed = np.flatnonzero((np.hstack(played) != np.hstack(last)).any(1)).tolist()
        work = _play(rig, tracks, played, {row: frames[row] for row in changed}, shown)
        yield from portion(work, 1 - 0.5**turn, 1 - 0.5 ** (turn + 1))
        errors = np.array([marks.errors(*pair).max() for pair in zip(shown, reached, strict=True)])
        strays = (errors > tolerance) & (levels < len(_SHARES) - 1 if shared is None else ~shared)
        if not strays.any():
            break
        if shared is None:
            levels += strays
        else:
            for first, end in pairwise(np.flatnonzero(shared)):
                shared[first + (errors * strays)[first:end].argmax()] = True
    return rows, shown


def needed_rows(track: Track, tolerances: Array, kept: Array) -> Array:
    """The frames to key, so that the curve through them stays within each frame's tolerance."""
    keep = kept | (tolerances <= 0)
    spans = list(pairwise(np.flatnonzero(keep).tolist()))
    while spans:
        first, last = spans.pop()
        excess = track.misses(first, last) / tolerances[first + 1 : last]
        if excess.max(initial=0) > 1:
            worst = first + 1 + int(excess.argmax())
            keep[worst] = True
            spans += [(first, worst), (worst, last)]
    return np.asarray(keep)


def shared_rows(tracks: list[Track], tolerance: float, kept: Array) -> Array:
    """The frames to key on all `tracks` alike, each as far from the one before as can be."""
    joint = replace(tracks[0], values=np.hstack([t.values * t.lever for t in tracks]), lever=1.0)
    keep, first = kept.copy(), 0
    for last in range(2, len(keep)):
        if kept[last - 1] or joint.misses(first, last).max() > tolerance:
            first = last - 1
            keep[first] = True
    return keep


def _play(
    rig: PosingRig,
    tracks: list[Track],
    played: list[Array],
    frames: dict[int, int],
    shown: list[Array],
) -> Work[None]:
    """Put in `shown` the poses that the values `played` give, on the rows that `frames` has."""
    places = [track.path.rpartition(".") for track in tracks]
    holders = [(owner and rig.armature.path_resolve(owner), name) for owner, _, name in places]
    for done, (row, frame) in enumerate(frames.items()):
        rig.go(frame)
        yield done / len(frames)
        with ExitStack() as undo:
            channels, travel = rig.channels(), {}
            undo.callback(rig.restore, copy_of(channels))
            for (holder, name), values in zip(holders, played, strict=True):
                if not holder:
                    travel[name] = values[row]
                elif isinstance(holder, PoseBone):
                    channels[name][rig.numbers[holder.name]] = values[row]
                elif isinstance(holder, Constraint):
                    undo.callback(rig.set_influence, holder, holder.influence)
                    rig.set_influence(holder, values[row, 0])
            rig.show(channels)
            shown[row] = _offset(rig.armature, travel) @ rig.pose()
        yield done / len(frames)


def _offset(armature: Object, values: dict[str, Array]) -> Array:
    """(4, 4) in its own space: how far its object would move with these channel `values`."""
    if not values:
        return np.eye(4)

    def matrix(given: dict[str, Array]) -> Matrix:
        turning = rotation_path(armature)
        own = {
            n: np.array([given.get(n, getattr(armature, n))])
            for n in ("location", turning, "scale")
        }
        rotation = rotation_of(own, 0, armature.rotation_mode)
        return Matrix.LocRotScale(own["location"][0].tolist(), rotation, own["scale"][0].tolist())

    return np.array(matrix({}).inverted_safe() @ matrix(values))
