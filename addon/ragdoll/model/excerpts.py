"""Parts of a Shot: chosen frames in any order, or all but the animator's directions."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from ..maths.pose import Pose
from ..maths.rotation import Array
from .shot import Character, Shot


def marked(mark: str) -> list[str]:
    """The fields of a Character that are a "track", "events" or a "direction"."""
    return [field.name for field in fields(Character) if field.metadata.get(mark)]


def shot_at(shot: Shot, rows: Array, characters: list[Character]) -> Shot:
    """The world of `shot` at `rows`, around `characters`."""
    colliders = (
        replace(
            collider,
            vertices=collider.vertices[rows] if len(collider.vertices) > 1 else collider.vertices,
            pose=collider.pose[rows] if len(collider.pose) > 1 else collider.pose,
            friction=collider.friction[rows],
        )
        for collider in shot.colliders
    )
    return replace(
        shot,
        frame_count=len(rows),
        gravity=shot.gravity[rows] if shot.gravity.ndim > 1 else shot.gravity,
        characters=tuple(characters),
        colliders=tuple(colliders),
        fields=tuple(replace(f, pose=f.pose[rows], strength=f.strength[rows]) for f in shot.fields),
    )


def character_at(character: Character, rows: Array, delays: Sequence[int] = ()) -> Character:
    """`character` at `rows`. Each event comes once for each of `delays`, in frames.

    An event that lasts some `frames` may begin before the first row.
    """
    changes = {name: _at(getattr(character, name), rows) for name in marked("track")}
    for name in marked("events"):
        events = getattr(character, name) or ()
        moved = (replace(event, frame=event.frame + delay) for event in events for delay in delays)
        changes[name] = tuple(e for e in moved if -getattr(e, "frames", 1) < e.frame < len(rows))
    shapes = tuple(replace(s, pose=s.pose[rows]) if s.is_rider else s for s in character.shapes)
    return replace(character, shapes=shapes, **changes)


def undirected(character: Character) -> Character:
    """`character` with only its bodies and their animation. Its directions are None."""
    nothing: dict[str, Any] = dict.fromkeys(marked("direction"))
    return replace(character, **nothing)


def _at(tracks: Any, rows: Array) -> Any:
    if tracks is None:
        return None
    if isinstance(tracks, dict):
        return {key: _at(track, rows) for key, track in tracks.items()}
    if isinstance(tracks, Pose | np.ndarray):
        return tracks[rows]
    return type(tracks)(*(_at(track, rows) for track in vars(tracks).values()))
