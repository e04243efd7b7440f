"""Chosen frames of a Shot, in any order."""

from dataclasses import fields, replace
from typing import TypeVar

from ..maths.rotation import Array
from ..model.shot import Character, Controls, Directions, Shot

Tracks = TypeVar("Tracks", Controls, Directions)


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
        characters=tuple(characters),
        colliders=tuple(colliders),
        fields=tuple(replace(f, pose=f.pose[rows], strength=f.strength[rows]) for f in shot.fields),
    )


def character_at(character: Character, rows: Array, delays: list[int]) -> Character:
    """`character` at `rows`. Each hit lands once for each of `delays`, in frames."""
    hits = (replace(hit, frame=hit.frame + delay) for hit in character.hits for delay in delays)
    return replace(
        character,
        motion=character.motion[rows],
        shapes=tuple(replace(s, pose=s.pose[rows]) if s.is_rider else s for s in character.shapes),
        controls=_tracks_at(character.controls, rows),
        directions=_tracks_at(character.directions, rows),
        hits=tuple(hit for hit in hits if 0 <= hit.frame < len(rows)),
        pins={body: pin[rows] for body, pin in character.pins.items()},
        aims={body: aim[rows] for body, aim in character.aims.items()},
    )


def _tracks_at(tracks: Tracks, rows: Array) -> Tracks:
    return type(tracks)(*(getattr(tracks, field.name)[rows] for field in fields(tracks)))
