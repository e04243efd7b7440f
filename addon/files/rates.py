"""Frame rates: the one that a file was made at, and how Blender is told."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bpy.types import Action, Scene

from ..scene.curves import channels
from ..scene.evaluate.private_scene import read_array
from .gltf import document_of

# The likeliest first.
_USUAL = (30, 24, 25, 60, 50, 48, 120, 30 / 1.001, 24 / 1.001, 60 / 1.001)


def set_rate(scene: Scene, rate: float) -> None:
    """Files round the length of a frame, so a rate that is all but a usual one is taken for it."""
    nearest = min((*_USUAL, round(rate)), key=lambda usual: abs(usual - rate))
    rate = nearest if abs(nearest - rate) < 5e-3 * rate else rate
    scene.render.fps = max(round(rate), 1)
    scene.render.fps_base = scene.render.fps / rate


def retime(actions: Iterable[Action], stretch: float = 1.0, delay: float = 0.0) -> None:
    for curve in (curve for action in actions for curves in channels(action) for curve in curves):
        for part in ("co", "handle_left", "handle_right"):
            points = read_array(curve.keyframe_points, part, 2)
            points[:, 0] = points[:, 0] * stretch + delay
            curve.keyframe_points.foreach_set(part, points.ravel())
        curve.update()


@contextmanager
def gltf_clock(scene: Scene) -> Iterator[None]:
    """Blender's glTF add-on multiplies by `fps_base` where it should divide, as for 29.97."""
    base = scene.render.fps_base
    scene.render.fps_base = 1 / base
    try:
        yield
    finally:
        scene.render.fps_base = base


def gltf_rate(path: Path) -> float:
    """glTF counts in seconds. The rate is that of its densest keys, or one that their ends fit."""
    document = document_of(path)
    samplers = [s for clip in document.get("animations", []) for s in clip["samplers"]]
    times = [document["accessors"][sampler["input"]] for sampler in samplers]
    spans = [(t["min"][0], t["max"][0], t["count"]) for t in times if "min" in t and "max" in t]
    rates = [(count - 1) / (last - first) for first, last, count in spans if last > first]
    densest = float(max(rates, default=0))
    if exact := [usual for usual in _USUAL if abs(usual - densest) < 2e-4 * usual]:
        return exact[0]
    for usual in _USUAL:
        frames = [(last - first) * usual for first, last, _ in spans]
        if usual > densest and all(abs(count - round(count)) < 0.01 for count in frames):
            return usual
    return min(densest, 240) if densest > 10 else _USUAL[0]
