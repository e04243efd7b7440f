"""Reads what meets what: a character's cloth and flesh, and what a character or prop ignores."""

import json
from dataclasses import replace

import numpy as np
from bpy.types import Collection, Object, Scene

from ... import settings
from ...errors import SinewError
from ...ragdoll.fitting.cloth import ClothChoices, with_cloth
from ...ragdoll.model.shot import Character
from ...settings.bone import BoneSettings
from .. import cast
from .bodies import pose_bones
from .joint_limits import edited_limits


def with_soft_parts(armature: Object, character: Character) -> Character:
    owns = _body_settings(armature, character)
    pushing, links = (np.array([getattr(own, name) for own in owns]) for name in ("pushed", "link"))
    edited = np.array(list(map(_has_own_limits, owns)))
    weighed = np.array([own.mass > 0 for own in owns])
    choices = ClothChoices(pushing == "ALWAYS", pushing == "NEVER", links, edited, weighed)
    character = with_cloth(character, choices)
    if character.cloth and not len(character.cloth.seams) and links[character.cloth.bodies].any():
        bone = character.bodies.names[(links * character.cloth.bodies).argmax()]
        raise SinewError(
            f'"{bone}" of "{armature.name}" has no neighbor to be linked to.'
            " Give the chains beside it a Link too, or set its Link to 0"
        )
    jiggles = {
        body: own.jiggle * float(np.median(character.shapes[body].size))
        for body, own in enumerate(owns)
        if body and own.jiggle
    }
    return replace(character, jiggles=jiggles)


def with_ignored(scene: Scene, source: Object, character: Character) -> Character:
    whole = settings.of(source).ignore
    owns = [None] if character.prop else _body_settings(source, character)
    chosen = [set(filter(None, (whole, own.ignore if own else None))) for own in owns]
    members = {each: _members(scene, each) - {source.name} for each in set().union(*chosen)}
    names = [set().union(*(members[each] for each in own)) for own in chosen]
    ignored = {
        name: tuple(body for body, own in enumerate(names) if name in own)
        for name in sorted(set().union(*names))
    }
    return replace(character, ignored=ignored)


def _members(scene: Scene, collection: Collection) -> set[str]:
    """The names of all in `collection`.

    A character is in it if its armature is, or any of its skin.
    """
    objects = set(collection.all_objects)
    wearers = (c for c in cast.characters(scene) if objects.intersection(cast.followers(scene, c)))
    return {obj.name for obj in (*objects, *wearers)}


def _body_settings(armature: Object, character: Character) -> list[BoneSettings]:
    return [settings.of(pose_bones(armature)[name]) for name in character.bodies.names]


def _has_own_limits(own: BoneSettings) -> bool:
    return bool(own.joint != json.loads(own.fitted or "{}").get("joint") or edited_limits(own))
