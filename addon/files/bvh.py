"""BVH motion capture.

Blender's exporter drops the object's own motion and scale and writes Z up, which neither its
importer nor other programs expect. So Sinew writes the format itself.
"""

import re
from collections.abc import Iterator
from json import detect_encoding
from pathlib import Path
from typing import Any

import numpy as np
from mathutils import Matrix, Vector

from ..scene.timing import frame_rate

_Y_UP = Matrix.Rotation(-np.pi / 2, 4, "X")
_STILL = 1e-5  # of the skeleton's size
_TIMING = re.compile(r"Frames:\s*(\d+)\s+Frame Time:\s*(\S+)", re.IGNORECASE)
_LONGEST_HIERARCHY = 2**20  # bytes


def frame_count(path: Path) -> int:
    """How many frames the file says that it has, or 0."""
    with path.open("rb") as file:
        header = _TIMING.search(_decoded(file.read(_LONGEST_HIERARCHY)))
    return int(header[1]) if header else 0


def tidied(raw: bytes) -> tuple[str, float]:
    """The file as Blender's importer can read it, and its frame rate. Raises if it is not whole."""
    text = _decoded(raw)
    header = _TIMING.search(text)
    if not header or not float(header[2]) > 0:
        raise ValueError('it has no "Frames" and "Frame Time" lines')
    width = sum(map(int, re.findall(r"CHANNELS\s+(\d+)", text[: header.start()], re.IGNORECASE)))
    rows = [row.split() for row in text[header.end() :].splitlines() if row.strip()]
    whole = sum(len(row) >= width for row in rows)
    if whole < max(int(header[1]), len(rows)):
        raise ValueError(f"only {whole} of its {header[1]} frames are whole")
    return "\n".join(text.splitlines()) + "\n", 1 / float(header[2])


def text_of(rig: Any, scene: Any) -> str:
    """`rig` over the scene's frame range, in world space with Y up."""
    bones = list(rig.pose.bones)
    scene.frame_set(scene.frame_start)
    # Its turn and scale are the rest pose's; where the object stands is part of the motion.
    upright = _Y_UP @ rig.matrix_world.to_3x3().to_4x4()
    rest = {bone.name: (upright @ bone.bone.matrix_local).decompose() for bone in bones}
    parents = {bone.name: bone.parent.name if bone.parent else "" for bone in bones}
    places: dict[str, list[Vector]] = {name: [] for name in rest}
    turns: dict[str, list[Any]] = {name: [] for name in rest}
    frames = range(scene.frame_start, scene.frame_end + 1)
    for frame in frames:
        scene.frame_set(frame)
        world = {"": Matrix()}
        for bone in bones:
            name = bone.name
            place, turn, _ = (_Y_UP @ rig.matrix_world @ bone.matrix).decompose()
            world[name] = Matrix.LocRotScale(place, turn @ rest[name][1].inverted(), None)
            local = world[parents[name]].inverted() @ world[name]
            places[name].append(local.to_translation())
            turns[name].append(local.to_euler("YXZ", *turns[name][-1:]))

    size = float(np.ptp([place[:] for place, _, _ in rest.values()], axis=0).max())
    columns = []

    def joint(name: str, depth: int) -> Iterator[str]:
        parent, indent = parents[name], "\t" * depth
        offset = rest[name][0] - (rest[parent][0] if parent else Vector())
        moves = not parent or max((p - offset).length for p in places[name]) > _STILL * size
        columns.extend([np.array(places[name])] * moves + [np.degrees(turns[name])[:, [2, 0, 1]]])
        yield f"{indent}{'JOINT' if depth else 'ROOT'} {'_'.join(name.split())}"
        yield f"{indent}{{"
        yield f"{indent}\tOFFSET {_numbers(offset)}"
        positions = "6 Xposition Yposition Zposition" if moves else "3"
        yield f"{indent}\tCHANNELS {positions} Zrotation Xrotation Yrotation"
        children = [child for child, above in parents.items() if above == name]
        for child in children:
            yield from joint(child, depth + 1)
        if not children:
            bone = rig.data.bones[name]
            tip = upright @ bone.tail_local - upright @ bone.head_local
            yield from (f"{indent}\t{line}" for line in ("End Site", "{"))
            yield from (f"{indent}\t{line}" for line in (f"\tOFFSET {_numbers(tip)}", "}"))
        yield f"{indent}}}"

    roots = [name for name, parent in parents.items() if not parent]
    if len(roots) == 1:
        lines = list(joint(roots[0], 0))
    else:  # most programs read only one root
        top = "Root"
        while top in rest:
            top += "_"
        columns.append(np.zeros((len(frames), 6)))
        channels = "Xposition Yposition Zposition Zrotation Xrotation Yrotation"
        lines = [f"ROOT {top}", "{", "\tOFFSET 0 0 0", f"\tCHANNELS 6 {channels}"]
        lines += [*(line for root in roots for line in joint(root, 1)), "}"]
    timing = ["MOTION", f"Frames: {len(frames)}", f"Frame Time: {1 / frame_rate(scene):.9f}"]
    return "\n".join(["HIERARCHY", *lines, *timing, *map(_numbers, np.hstack(columns)), ""])


def _decoded(raw: bytes) -> str:
    return raw.decode(detect_encoding(raw), "replace")


def _numbers(values: Any) -> str:
    return " ".join(f"{value:.6f}" for value in values)
