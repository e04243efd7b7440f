"""Steps through the user's own scene, and leaves it as it was."""

import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import cast as as_type

import bpy
from bpy.types import Object, Scene

from .. import cast
from ..curves import curves_of, value_at
from ..typed import Animated

_starts: dict[Scene, int] = {}  # the first frame of each scene that must be played in order


@contextmanager
def stepping_through(scene: Scene, objects: Iterable[Object], in_order: bool) -> Iterator[None]:
    """Have Blender evaluate `objects` even if excluded. With `in_order`, `go_to` skips no frame."""
    with ExitStack() as undo:
        undo.enter_context(hand_edits_kept())
        undo.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        layer, enabled = cast.shown_layer(scene), cast.included_objects(scene, enabled=True)
        for obj in set(objects) - enabled:
            scene.collection.objects.link(obj)
            undo.callback(scene.collection.objects.unlink, obj)
        layer.update()  # simulations run only in a graph that has been made active
        if in_order and scene not in _starts:
            _starts[scene] = _first_frame(scene)
            undo.callback(_starts.pop, scene)
            scene.frame_set(_starts[scene])
        yield


@contextmanager
def hand_edits_kept() -> Iterator[None]:
    """Keep what was posed but not keyed, although the block changes the frame."""
    values = _set_by_hand()
    try:
        yield
    finally:
        _restore(values)


def go_to(scene: Scene, frame: float) -> None:
    whole = math.floor(frame)
    if scene in _starts:
        start = scene.frame_current + 1 if whole >= scene.frame_current else _starts[scene]
        for earlier in range(max(start, _starts[scene]), whole):
            scene.frame_set(earlier)
    scene.frame_set(whole, subframe=frame - whole)


def _first_frame(scene: Scene) -> int:
    cache = scene.rigidbody_world.point_cache if scene.rigidbody_world else None
    if cache and cache.frame_start < scene.frame_start < cache.frame_end:
        return cache.frame_start
    return scene.frame_start


def _set_by_hand() -> dict[tuple[Animated, str], object]:
    """The values that a change of frame overwrites. The user may not have keyed them yet."""
    values = {}
    blocks = [b for b in bpy.data.user_map() if not (isinstance(b, Object) and cast.is_copy(b))]
    owners = {*blocks, *(getattr(block, "node_tree", None) for block in blocks)}
    for owner in (
        as_type(Animated, owner) for owner in owners if getattr(owner, "animation_data", None)
    ):
        for path in {curve.data_path for curve in curves_of(owner, nla=True)}:
            with suppress(ValueError):  # keys of something that is gone
                values[owner, path] = value_at(owner, path)
    return values


def _restore(values: dict[tuple[Animated, str], object]) -> None:
    for (owner, path), value in values.items():
        if value_at(owner, path) == value:
            continue
        if path.endswith('"]'):
            start = path.rindex('["')
            holder = as_type(
                dict[str, object], owner.path_resolve(path[:start]) if start else owner
            )
            holder[bpy.utils.unescape_identifier(path[start + 2 : -2])] = value
        else:
            prefix, _, name = path.rpartition(".")
            setattr(owner.path_resolve(prefix) if prefix else owner, name, value)
