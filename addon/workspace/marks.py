"""The overlay's marks: what acts on a character, how it balances, and what it can meet."""

from collections.abc import Container, Iterable

import numpy as np
from bpy.types import Object, PoseBone, Scene

from .. import settings
from ..ragdoll.maths import rotation as rot
from ..ragdoll.maths.rotation import Array
from ..scene import cast
from ..scene.evaluate.private_scene import read_box
from ..scene.timing import frame_rate, metres_per_unit
from ..scene.write.physics_rig import CONTACTS, STEPS
from ..scene.write.weight import ARCS, PATH
from . import joints, survey
from .canvas import Canvas, Color
from .figures import Figure
from .typed import bones_of, owner_of

PINNED, HIT, CONTACT = np.array([1.0, 0.8, 0.1]), (1.0, 0.4, 0.05), (1.0, 0.15, 0.9)
CENTRE, STEP, IMPOSSIBLE = (1.0, 1.0, 0.95), (0.1, 0.85, 1.0), (1.0, 0.05, 0.05)
COLLIDER, PROP = (1.0, 0.55, 0.1), (0.3, 0.6, 1.0)
_AHEAD = 0.7  # seconds before it lands that a step is shown
_BRACKET = 0.15  # metres along each edge from a collider's corner, at most
_AROUND = np.linspace(0, 2 * np.pi, 17)
_CIRCLE = np.stack([np.cos(_AROUND), np.sin(_AROUND), 0 * _AROUND], 1)
# For each corner of `Object.bound_box`, the three that are next to it.
_NEXT = [(1, 3, 4), (0, 2, 5), (1, 3, 6), (0, 2, 7), (0, 5, 7), (1, 4, 6), (2, 5, 7), (3, 4, 6)]


def add_pin(canvas: Canvas, bone: PoseBone, rig: Object, size: float) -> None:
    at, animated = (
        np.array(joints.world_matrix(each, bone.name).translation) for each in (rig, owner_of(bone))
    )
    holder = settings.of(bone).pin_target
    held = np.array(holder.matrix_world.translation) if holder else animated
    canvas.add("NEEDLES", np.stack([held - size * np.eye(3), held + size * np.eye(3)], 1), PINNED)
    canvas.add("LINES", [at, held], PINNED)
    canvas.add("POINTS", at, PINNED)


def add_holds(canvas: Canvas, scene: Scene, armature: Object, rig: Object) -> None:
    """Draw a line from each holding hand, which also stands for a rope until that is baked."""
    for empty in cast.holds(scene):
        hold, frame = settings.of(empty).hold, scene.frame_current
        is_on = hold.first <= frame and not (hold.lets_go and frame > hold.last)
        if hold.character == armature and hold.bone in bones_of(rig) and is_on:
            hand = joints.world_matrix(rig, hold.bone).translation
            canvas.add("POINTS", hand, PINNED)
            if rig == armature or frame == hold.first:
                canvas.add("LINES", [hand, empty.matrix_world.translation], PINNED)


def add_hits(canvas: Canvas, scene: Scene, characters: Container[object]) -> None:
    for arrow in cast.hits(scene):
        hit = settings.of(arrow).hit
        if hit.character in characters:
            matrix = np.array(arrow.matrix_world)
            outline = 0.07 * _CIRCLE + 0.75 * rot.UP
            points = np.vstack([(0, 0, 0), rot.UP, outline]) * arrow.empty_display_size
            tail, tip, *rim = points @ matrix[:3, :3].T + matrix[:3, 3]
            alpha = 1.0 if abs(hit.frame - scene.frame_current) < 3 else 0.45
            canvas.add("NEEDLES", [tail, tip], HIT, alpha)
            canvas.fan(tip, np.array(rim), HIT, alpha, slice(None))


def add_contacts(canvas: Canvas, scene: Scene, rig: Object) -> None:
    contacts = _rows(rig, CONTACTS)
    canvas.add("POINTS", contacts[contacts[:, 0] == scene.frame_current, 1:], CONTACT)


def add_centre_of_mass(
    canvas: Canvas, scene: Scene, armature: Object, rig: Object, figure: Figure
) -> None:
    """Draw the centre of mass, with a plumb line that shows whether it is over the feet."""
    masses = survey.request(scene).masses.get(armature.session_uid, {})
    if masses.keys() != figure.bodies.keys():
        return
    centres, floor = [], np.inf
    for name, body in figure.bodies.items():
        matrix = np.array(joints.world_matrix(rig, name))
        centres.append(matrix[:3, :3] @ body.centre + matrix[:3, 3])
        floor = min(floor, centres[-1][2] + (body.triangles @ matrix[2, :3]).min(initial=0))
    centre = np.average(centres, 0, [masses[name] for name in figure.bodies])
    below = np.array([*centre[:2], floor])
    canvas.add("POINTS", centre, CENTRE)
    canvas.add("LINES", [centre, below], CENTRE, 0.6)
    canvas.fan(below, below + 0.015 * figure.size * _CIRCLE, CENTRE, 1.0, [])


def add_weight(canvas: Canvas, rig: Object) -> None:
    """Draw the clip's centre of mass, red where that is impossible, and the arcs of gravity."""
    path, arcs = (_rows(rig, name) for name in (PATH, ARCS))
    lines, is_wrong = np.stack([path[:-1, 1:], path[1:, 1:]], 1), path[:-1, 0] > 0
    canvas.add("LINES", lines[~is_wrong], CENTRE)
    canvas.add("NEEDLES", lines[is_wrong], IMPOSSIBLE)
    # One that stands still has no path to color.
    canvas.add("POINTS", path[np.diff(path[:, 0] > 0, prepend=0) > 0, 1:], IMPOSSIBLE)
    canvas.add("LINES", np.stack([arcs[:-1, 1:], arcs[1:, 1:]], 1)[np.diff(arcs[:, 0]) == 1], STEP)


def add_steps(canvas: Canvas, scene: Scene, rig: Object, radius: float) -> None:
    """Draw the coming steps. Each grows brighter until its foot lands."""
    for frame, *place in _rows(rig, STEPS):
        wait = (frame - scene.frame_current) / frame_rate(scene) / _AHEAD
        if 0 <= wait < 1:
            canvas.fan(np.array(place), place + radius * _CIRCLE, STEP, 1 - 0.6 * wait, [])


def add_brackets(canvas: Canvas, scene: Scene, objects: Iterable[Object], color: Color) -> None:
    """Mark the corners of each object's box, and its top, as a floor's corners are far off."""
    if not len(corners := np.array([read_box(obj) for obj in objects])):
        return
    edges = corners[:, _NEXT] - corners[:, :, None]
    longest = _BRACKET / metres_per_unit(scene)
    arms = rot.unit(edges) * np.minimum(rot.length(edges) / 4, longest)[..., None]
    starts = np.broadcast_to(corners[:, :, None], arms.shape)
    canvas.add("LINES", np.stack([starts, starts + arms], -2), color, 0.8)
    tops, across = corners[:, [1, 2, 5, 6]].mean(1, keepdims=True), arms[:, 1, 1:]
    canvas.add("LINES", np.stack([tops - across / 2, tops + across / 2], -2), color, 0.8)


def _rows(rig: Object, name: str) -> Array:
    return np.reshape(rig.get(name, ()), (-1, 4))
