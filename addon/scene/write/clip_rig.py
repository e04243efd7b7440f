"""Shows a character's repeated or travelling clip for Show: Animated, as its own rig cannot.

A bake keys a second rig with that clip. It is in the scene, with its skin, only while it is shown.
"""

import bpy
from bpy.types import Action, Object

from ... import settings
from .. import cast
from ..curves import channels_of
from .copies import delete_copies, duplicate_result

CLIP = "_sinew_clip"  # on a physics rig: that second rig


def clip_of(rig: Object) -> Object | None:
    """The second rig of a physics `rig`.

    A duplicated rig points at its original's, and has none.
    """
    clip: Object | None = rig.get(CLIP)
    return clip if clip and settings.of(clip).source == settings.of(rig).source else None


def stands_in(rig: Object) -> bool:
    """Whether the clip is shown in place of the user's rig, which after Apply plays the result."""
    source: Object = settings.of(rig).source
    actions = (curve.id_data for curves in channels_of(source, nla=True) for curve in curves[:1])
    is_applied = any(isinstance(each, Action) and settings.of(each).is_result for each in actions)
    return bool(clip_of(rig)) and not is_applied


def put_out(rig: Object) -> list[Object]:
    """Link the clip of a physics `rig` into its collections.

    Returns the parts that are new there.
    """
    if not (clip := clip_of(rig)) or clip.users_collection:
        return []
    made = duplicate_result(rig)
    twin = made.pop(rig)
    twin.user_remap(clip)
    bpy.data.objects.remove(twin)
    for part, copy in made.items():
        original = settings.of(part).source
        settings.of(copy).source, settings.of(copy).physics_rig = original, clip
        copy.name = f"{part.name.removesuffix(' Physics')} Travelling"
    made[rig] = clip
    for part, copy in made.items():
        copy.hide_select = True
        for collection in part.users_collection:
            collection.objects.link(copy)
    return list(made.values())


def put_away(rig: Object) -> None:
    if clip := clip_of(rig):
        delete_copies(cast.copies(clip))
        for collection in clip.users_collection:
            collection.objects.unlink(clip)


def remove_clip(rig: Object) -> None:
    put_away(rig)
    if clip := clip_of(rig):
        delete_copies([clip])
