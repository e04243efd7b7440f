"""What a game needs beside the clips: their events, and the ragdoll's shapes, masses and limits.

Lengths are in metres, quaternions are x, y, z, w, and the world's Y is up.
"""

import numpy as np

from ..ragdoll.maths import rotation as rot
from ..ragdoll.maths.pose import Pose
from ..ragdoll.maths.rotation import Array
from ..ragdoll.model.shot import Shape
from .motion import Figure
from .trying import HIT_FRAME, Found

Entry = dict[str, object]


def events_of(found: Found) -> list[Entry]:
    """In order of time, which is in seconds from the start of the clip."""
    motion, first = found.clip.motion, HIT_FRAME + found.clip.start
    names, last = motion.figure.ragdoll.bodies.names, len(motion) - 1
    rows = {moment.kind: (moment.frame or 0) - first for moment in found.report.story}
    bones = {moment.kind: moment.bone for moment in found.report.story}
    is_fall = "knocked_down" in rows and not found.clip.start
    events = [(row, "footstep", names[foot]) for row, foot in motion.footsteps() if not is_fall]
    if found.clip.start:
        events.append((min(rows["got_up"], last), "up", names[0]))
    else:
        events.append((rows["hit"], "impact", bones["hit"]))
        if is_fall:
            events.append((int(np.argmax(motion.down_rows())), "down", names[0]))
    return [
        {"name": name, "time": round(row / motion.figure.fps, 4), "bone": bone}
        for row, name, bone in sorted(events)
    ]


def root_motion_of(root: Array, metres: float) -> Entry:
    """From the root's first matrix to its last. `metres` is a scene unit."""
    x, y, z = (root[-1, :3, 3] - root[0, :3, 3]) * metres
    headings = np.unwrap(np.arctan2(root[:, 1, 0], root[:, 0, 0]))
    return {"travel": _plain([x, z, -y]), "turn": _plain(np.degrees(headings[-1] - headings[0]))}


def ragdoll_of(figure: Figure) -> list[Entry]:
    """An entry for each body. Its places are in the space of its bone, without the bone's scale."""
    ragdoll = figure.ragdoll
    bodies, entries = ragdoll.bodies, list[Entry]()
    for body, (name, parent) in enumerate(zip(bodies.names, bodies.parents, strict=True)):
        frame = ragdoll.frames[body]
        shapes = (shape for shape in ragdoll.shapes if shape.body == body)
        entry: Entry = {
            "bone": name,
            "parent": bodies.names[parent] if body else None,
            "mass": _plain(bodies.masses[body]),
            "centre": _plain(frame.apply(bodies.centres[body])),
            "shapes": [_shape(shape, frame) for shape in shapes],
        }
        if body:
            rest = rot.multiply(ragdoll.frames.rotation[parent], bodies.rests[body])
            limits = np.degrees(bodies.limits[body])
            entry["joint"] = _place(frame) | {
                "type": "hinge" if bodies.hinges[body] else "ball",
                "rotation_on_parent": _plain(np.roll(rest, -1)),
                "limits": None
                if np.isnan(limits).any()
                else dict(zip("xyz", map(_plain, limits), strict=True)),
            }
        entries.append(entry)
    return entries


def _shape(shape: Shape, frame: Pose) -> Entry:
    size = shape.size
    measures: dict[str, dict[str, Array]] = {
        "HULL": {"points": shape.points},
        "CAPSULE": {"radius": size[0], "height": 2 * size[2]},
        "BOX": {"size": 2 * size},
        "SPHERE": {"radius": size[0]},
    }
    place = _place(frame @ (shape.pose[0] if shape.is_rider else shape.pose))
    plain = {name: _plain(value) for name, value in measures[shape.kind].items()}
    return {"type": shape.kind.lower()} | place | plain


def _place(pose: Pose) -> Entry:
    return {
        "position": _plain(pose.position),
        "rotation": _plain(np.roll(pose.rotation, -1)),
    }


def _plain(values: Array | list[float]) -> object:
    return (np.round(np.asarray(values, float), 5) + 0.0).tolist()
