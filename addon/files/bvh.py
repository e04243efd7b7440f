"""Write BVH motion capture.

Blender's exporter drops the object's own motion and scale and writes Z up, which neither its
importer nor other programs expect. So Sinew writes the format itself.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from bpy.types import Object, Scene
from mathutils import Euler, Matrix, Vector

from ..ragdoll.maths.rotation import Array
from ..scene.timing import frame_rate
from ..scene.typed import bones_of

_Y_UP = Matrix.Rotation(-np.pi / 2, 4, "X")
_STILL = 1e-4  # of the skeleton's size
_POSITIONS, _ROTATIONS = "Xposition Yposition Zposition", "Zrotation Xrotation Yrotation"


@dataclass
class _Joint:
    """Programs differ on whether `places` add to the offset or replace it, so one of them is 0."""

    name: str
    offset: Array
    turns: Array  # (frames, 3) in degrees
    places: Array | None = None  # (frames, 3)
    children: list["_Joint"] = field(default_factory=list)
    tip: Array = field(default_factory=lambda: np.zeros(3))


def text_of(rig: Object, scene: Scene) -> str:
    """`rig` over the scene's frame range, in world space with Y up."""
    bones = list(bones_of(rig))
    scene.frame_set(scene.frame_start)
    # Its turn and scale are the rest pose's; where the object stands is part of the motion.
    upright = _Y_UP @ rig.matrix_world.to_3x3().to_4x4()
    rest = {bone.name: (upright @ bone.bone.matrix_local).decompose() for bone in bones}
    parents = {bone.name: bone.parent.name if bone.parent else "" for bone in bones}
    places: dict[str, list[Vector]] = {name: [] for name in rest}
    turns: dict[str, list[Euler]] = {name: [] for name in rest}
    frames = range(scene.frame_start, scene.frame_end + 1)
    for frame in frames:
        scene.frame_set(frame)
        world = {"": Matrix()}
        for bone in bones:
            name = bone.name
            place, turn, _ = (_Y_UP @ rig.matrix_world @ bone.matrix).decompose()
            world[name] = Matrix.LocRotScale(place[:], turn @ rest[name][1].inverted(), None)
            local = world[parents[name]].inverted() @ world[name]
            places[name].append(local.to_translation())
            turns[name].append(local.to_euler("YXZ", *turns[name][-1:]))

    size = float(np.ptp([place[:] for place, _, _ in rest.values()], axis=0).max())
    origin, unturned = np.zeros(3), np.zeros((len(frames), 3))
    taken = set(rest)

    def unique(name: str) -> str:
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    def joint(name: str, is_top: bool = False) -> _Joint:
        bone, word, track = bones_of(rig)[name].bone, "_".join(name.split()), np.array(places[name])
        made = _Joint(
            word if word == name else unique(word or "_"),
            origin,
            np.degrees(np.array(turns[name]))[:, [2, 0, 1]],
            children=[joint(child.name) for child in bone.children],
            tip=np.array(upright @ bone.tail_local - upright @ bone.head_local),
        )
        if is_top:
            return replace(made, places=track)
        offset = np.array(rest[name][0] - (rest[bone.parent.name][0] if bone.parent else Vector()))
        if np.abs(track - offset).max() <= _STILL * size:
            return replace(made, offset=offset)
        # It slides, so a still joint above it keeps its place in the rest pose.
        sliding = replace(made, places=track - offset)
        return _Joint(unique(f"{made.name}_offset"), offset, unturned, children=[sliding])

    roots = [name for name, parent in parents.items() if not parent]
    if len(roots) == 1:
        top = joint(roots[0], is_top=True)
    else:  # most programs read only one root
        top = _Joint(unique("Root"), origin, unturned, unturned, [joint(root) for root in roots])
    timing = ["MOTION", f"Frames: {len(frames)}", f"Frame Time: {1 / frame_rate(scene):.9f}"]
    rows = map(_numbers, np.hstack(list(_columns(top))))
    return "\n".join(["HIERARCHY", *_lines(top, "ROOT"), *timing, *rows, ""])


def _lines(joint: _Joint, keyword: str = "JOINT") -> list[str]:
    channels = f"3 {_ROTATIONS}" if joint.places is None else f"6 {_POSITIONS} {_ROTATIONS}"
    inside = [f"OFFSET {_numbers(joint.offset)}", f"CHANNELS {channels}"]
    inside += [line for child in joint.children for line in _lines(child)]
    if not joint.children:
        inside += ["End Site", "{", f"\tOFFSET {_numbers(joint.tip)}", "}"]
    return [f"{keyword} {joint.name}", "{", *(f"\t{line}" for line in inside), "}"]


def _columns(joint: _Joint) -> Iterator[Array]:
    if joint.places is not None:
        yield joint.places
    yield joint.turns
    for child in joint.children:
        yield from _columns(child)


def _numbers(values: Array) -> str:
    return " ".join(f"{value:.6f}" for value in values)
