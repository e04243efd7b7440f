"""What a character does in a clip, sampled on every frame."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Key, Object, Scene

from ..ragdoll.maths.rotation import Array
from ..scene.evaluate.private_scene import backstage, evaluate, read_array, read_matrices
from .character import StandIn

_AT_REST = 0.005  # of the skeleton's size: about 1 cm on a person


@dataclass(frozen=True)
class NamedClip:
    name: str
    frames: range
    cue: Callable[[Object], None] | None = None  # makes a copy of the physics rig play it
    times: Sequence[float] = ()  # sampled in the place of `frames`, if the frame rate has changed


@dataclass(frozen=True)
class Footage:
    """Matrices are in the world. Each array has a row for each frame."""

    rig: Array  # (frames, 4, 4)
    bones: dict[str, Array]
    parts: dict[Object, Array]
    shapes: dict[Key, Array]  # (frames, shape keys)

    def __len__(self) -> int:
        return len(self.rig)

    @staticmethod
    def join(reel: list["Footage"]) -> "Footage":
        first = reel[0]
        return Footage(
            np.concatenate([each.rig for each in reel]),
            {name: np.concatenate([each.bones[name] for each in reel]) for name in first.bones},
            {part: np.concatenate([each.parts[part] for each in reel]) for part in first.parts},
            {key: np.concatenate([each.shapes[key] for each in reel]) for key in first.shapes},
        )

    def until_rest(self) -> "Footage":
        """Up to the frame from which every joint stays where it ends."""
        joints = np.stack([track[:, :3, 3] for track in self.bones.values()], 1)
        size = np.ptp(joints[0], axis=0).max()
        is_away = np.linalg.norm(joints - joints[-1], axis=-1).max(1) > _AT_REST * size
        rows = slice(np.flatnonzero(is_away).max(initial=0) + 2)
        return replace(
            self,
            rig=self.rig[rows],
            bones={name: track[rows] for name, track in self.bones.items()},
            parts={part: track[rows] for part, track in self.parts.items()},
            shapes={key: track[rows] for key, track in self.shapes.items()},
        )


def film(scene: Scene, stand_in: StandIn, clip: NamedClip) -> Footage:
    rig, loose, shaped = stand_in.rig, stand_in.loose, stand_in.shaped
    if clip.cue:
        clip.cue(rig)
    places, poses, shapes = [], [], []
    with backstage(scene, [rig, *loose, *shaped.values()]) as stage:
        for frame in clip.times or clip.frames:
            graph = evaluate(stage, frame)
            places.append([np.array(o.evaluated_get(graph).matrix_world) for o in (rig, *loose)])
            pose = rig.evaluated_get(graph).pose
            assert pose
            poses.append(read_matrices(pose.bones, "matrix"))
            blocks = (key.evaluated_get(graph).key_blocks for key in shaped)
            shapes.append([read_array(each, "value", 1)[:, 0] for each in blocks])
        rows = {name: pose.bones.find(name) for name in stand_in.parents}  # type: ignore[union-attr]
    world = np.array(places, float)
    bones = world[:, :1] @ np.array(poses)
    return Footage(
        world[:, 0],
        {name: bones[:, row] for name, row in rows.items()},
        {part: world[:, column] for column, part in enumerate(loose, 1)},
        dict(zip(shaped, map(np.array, zip(*shapes, strict=True)), strict=True)),
    )
