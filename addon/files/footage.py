"""What a character does in a clip, sampled on every frame."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Key, Object, Scene

from .. import settings
from ..ragdoll.maths.rotation import Array
from ..scene import cast
from ..scene.evaluate.private_scene import evaluate, read_array, read_matrices, scene_for
from ..scene.typed import bones_of
from .shapes import shape_keys_of

_AT_REST = 0.005  # of the skeleton's size: about 1 cm on a person
_CREEPING = 0.03  # sizes a second


@dataclass(frozen=True)
class Footage:
    """Matrices are in the world, and each array has a row for each frame.

    Parts go by their originals' names, so it outlasts the result and the file that it was made of.
    """

    rig: Array  # (frames, 4, 4)
    bones: dict[str, Array]
    parts: dict[str, Array]  # but for the skins
    shapes: dict[str, Array]  # (frames, shape keys) of each part that has any

    def __len__(self) -> int:
        return len(self.rig)

    def __getitem__(self, rows: slice) -> "Footage":
        bones, parts, shapes = (
            {name: track[rows] for name, track in tracks.items()}
            for tracks in (self.bones, self.parts, self.shapes)
        )
        return Footage(self.rig[rows], bones, parts, shapes)

    @staticmethod
    def join(reel: Sequence["Footage"]) -> "Footage":
        def joined(each: list[dict[str, Array]]) -> dict[str, Array]:
            shared = (name for name in each[0] if all(name in tracks for tracks in each))
            return {name: np.concatenate([tracks[name] for tracks in each]) for name in shared}

        return Footage(
            np.concatenate([each.rig for each in reel]),
            joined([each.bones for each in reel]),
            joined([each.parts for each in reel]),
            joined([each.shapes for each in reel]),
        )

    def moved(self, move: Array) -> "Footage":
        """By a matrix in the world, or by one for each frame."""
        bones = {name: move @ track for name, track in self.bones.items()}
        parts = {name: move @ track for name, track in self.parts.items()}
        return Footage(move @ self.rig, bones, parts, self.shapes)

    def joints(self, names: Sequence[str]) -> Array:
        """(frames, bones, 3)."""
        return np.stack([self.bones[name][:, :3, 3] for name in names], 1)

    def until_rest(self, names: Sequence[str], fps: float) -> "Footage":
        """Up to the frame from which those joints are still, and stay where they end."""
        joints = self.joints(names)
        size = np.ptp(joints[0], axis=0).max()
        is_away = np.linalg.norm(joints - joints[-1], axis=-1).max(1) > _AT_REST * size
        speeds = fps * np.linalg.norm(np.diff(joints, axis=0), axis=-1).max(1)
        is_away[:-1] |= speeds > _CREEPING * size
        return self[: np.flatnonzero(is_away).max(initial=0) + 2]


@dataclass(frozen=True)
class NamedClip:
    name: str
    frames: range
    cue: Callable[[Object], None] | None = None  # makes a copy of the physics rig play it
    times: Sequence[float] = ()  # sampled in the place of `frames`, if the frame rate has changed
    footage: Footage | None = None  # if it has been sampled already


def film_result(scene: Scene, armature: Object, frames: Sequence[float]) -> Footage:
    rig = settings.of(armature).physics_rig
    return film(scene, rig, {_original(c).name: c for c in cast.copies(rig)}, frames)


def film_animation(scene: Scene, armature: Object, frames: Sequence[float]) -> Footage:
    """What a character that has a result does without it."""
    originals = map(_original, cast.copies(settings.of(armature).physics_rig))
    return film(scene, armature, {obj.name: obj for obj in originals}, frames)


def film(
    scene: Scene, rig: Object, parts: Mapping[str, Object], frames: Sequence[float]
) -> Footage:
    """A skin is slow to evaluate, so it is only where its shape keys are animated."""
    rigid = {name: part for name, part in parts.items() if not (part.find_armature() or part.pose)}
    keys = {name: key for name, part in parts.items() if (key := shape_keys_of(part))}
    shaped = [parts[name] for name, key in keys.items() if key.animation_data]
    placed, places, poses, shapes = [rig, *rigid.values()], [], [], []
    with scene_for(scene, [*placed, *shaped]) as stage:
        for frame in frames:
            graph = evaluate(stage, frame)
            places.append([np.array(obj.evaluated_get(graph).matrix_world) for obj in placed])
            poses.append(read_matrices(bones_of(rig.evaluated_get(graph)), "matrix"))
            shown = (k.evaluated_get(graph) if k.animation_data else k for k in keys.values())
            shapes.append(list(map(_values, shown)))
    world = np.array(places, float).swapaxes(0, 1)
    bones = world[0] @ np.array(poses).swapaxes(0, 1)
    return Footage(
        world[0],
        dict(zip(bones_of(rig).keys(), bones, strict=True)),
        dict(zip(rigid, world[1:], strict=True)),
        dict(zip(keys, map(np.array, zip(*shapes, strict=True)), strict=True)),
    )


def _original(copy: Object) -> Object:
    original: Object = settings.of(copy).source or copy
    return original


def _values(key: Key) -> Array:
    return read_array(key.key_blocks, "value", 1)[:, 0]
