"""The add-ons that hold Blender's importers and exporters, which a user may have turned off."""

import addon_utils

from ..errors import SinewError
from . import GLTF

_MODULES = {".fbx": "io_scene_fbx", ".bvh": "io_anim_bvh"} | dict.fromkeys(GLTF, "io_scene_gltf2")


def enable_for(kind: str) -> None:
    """A worker never saves its preferences, so there the user's stay as they are."""
    module = _MODULES.get(kind)
    if not module or all(addon_utils.check(module)):
        return
    addon_utils.enable(module, default_set=True)
    if not all(addon_utils.check(module)):
        raise SinewError(f'{kind} files need the add-on "{module}". Install Blender again')
