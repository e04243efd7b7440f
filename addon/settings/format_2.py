"""From format 1, which releases 1.0 and 1.1 wrote, to format 2.

Each change is one function in `OBJECTS` or `SCENES`. They run in order, once, on whatever was set
up in format 1. Presets have the same list in presets/format_2.py.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from itertools import chain

import bpy
from bpy.types import ID, Object, Scene

from . import of
from .links import blocks_of, reference, set_blocks

LEAST_THRESHOLD = 0.001  # m/s


def _forget_which_release_fitted_it(obj: Object) -> None:
    """The limits stay as they are stored. Set Up Again now fits every back alike."""
    for bone in obj.pose.bones if obj.pose else ():
        fitted = json.loads(of(bone).fitted or "{}")
        if fitted.pop("stoops", None) is not None:
            of(bone).fitted = json.dumps(fitted)


def _point_recipes_at_their_own_scene(scene: Scene) -> None:
    """The last bake knew its objects by name only, so a take that was kept after a rename, or in
    a copy of the scene, may point at nothing or into another scene.
    """
    own, by_name = of(scene), {reference(block): block for block in bpy.data.user_map()}
    shown = [take for take in own.takes if take.is_shown]
    for holder in (*own.takes, own):
        if not holder.recipe:
            continue
        made = json.loads(holder.recipe)
        render = scene.render
        made["fps"] = render.fps / render.fps_base
        made["spacing"] = render.frame_map_old / render.frame_map_new
        holder.recipe = json.dumps(made)
        if holder == own and not shown:
            set_blocks(own, {name: by_name[name] for name in made["blocks"] if name in by_name})
        blocks = blocks_of(shown[0] if holder == own and shown else holder)
        set_blocks(holder, blocks | _twins(scene, made["blocks"], made["objects"], blocks))


def _twins(
    scene: Scene, names: list[str], stored: dict[str, dict[str, object]], known: dict[str, ID]
) -> dict[str, ID]:
    """For the `names` that are not `known`, the objects of `scene` that can only be them."""
    lost, free = defaultdict[str, list[str]](list), defaultdict[str, list[ID]](list)
    for name in sorted(name for name in names if name.startswith("OBJECT:") and name not in known):
        lost["" if stored.get(name, {}).get("bones") else _stem(name)].append(name)
    taken = {known.get(name) for name in names}
    for obj in sorted(set(scene.objects) - taken, key=reference):
        if of(obj).physics_rig or not of(obj).is_character:
            free["" if of(obj).is_character else _stem(reference(obj))].append(obj)
    pairs = (zip(lost[k], free[k], strict=True) for k in lost if len(lost[k]) == len(free[k]))
    return dict(chain.from_iterable(pairs))


def _stem(name: str) -> str:
    """Without the number that Blender gives a copy."""
    return re.sub(r"\.\d+$", "", name)


def _keep_its_timing(obj: Object) -> None:
    """It crossed stairs and slopes at the clip's own speed, and the shot is timed for that."""
    if obj.type == "ARMATURE":
        of(obj).keep_timing = True


def _keep_the_least_threshold(obj: Object) -> None:
    """A Threshold of 0 let any impact floor it. Now it leaves the fall to balance."""
    if not of(obj).knock_down_speed:
        of(obj).knock_down_speed = LEAST_THRESHOLD


OBJECTS: list[Callable[[Object], None]] = [
    _keep_the_least_threshold,
    _keep_its_timing,
    _forget_which_release_fitted_it,
]
SCENES: list[Callable[[Scene], None]] = [
    _point_recipes_at_their_own_scene,
]


def migrate(owner: Object | Scene) -> None:
    if isinstance(owner, Object):
        for change_object in OBJECTS:
            change_object(owner)
    else:
        for change_scene in SCENES:
            change_scene(owner)
