"""The ropes of a take, as text: each hold's curve on every frame."""

import json

import numpy as np
from bpy.types import ID, Curve, Scene

from .. import settings
from ..scene.curves import curves_of
from ..scene.recipe import Blocks
from ..scene.timing import key_times
from ..scene.write.ropes import write_ropes


def store(scene: Scene, frames: range, names: dict[ID, str]) -> str:
    ropes, times = {}, key_times(scene, frames).tolist()
    for obj in scene.objects:
        if (hold := settings.of(obj).hold.rope_of) in names and isinstance(obj.data, Curve):
            keyed = {(curve.data_path, curve.array_index): curve for curve in curves_of(obj.data)}
            paths = [point.path_from_id("co") for point in obj.data.splines[0].points]
            tracks = [keyed.get((path, axis)) for path in paths for axis in range(3)]
            if all(tracks):
                rows = [[track.evaluate(time) for track in tracks if track] for time in times]
                ropes[names[hold]] = rows, obj.data.bevel_depth
    return json.dumps(ropes)


def play(scene: Scene, frames: range, stored: str, blocks: Blocks) -> None:
    ropes = {
        blocks[hold].name: (np.reshape(rows, (len(frames), -1, 3)), radius)
        for hold, (rows, radius) in json.loads(stored).items()
        if hold in blocks and blocks[hold].name in scene.objects
    }
    write_ropes(scene, ropes, frames)
