"""The add-ons that hold Blender's importers and exporters, which a user may have turned off."""

import addon_utils

from ..errors import SinewError
from . import GLTF

MODULES = {".fbx": "io_scene_fbx", ".bvh": "io_anim_bvh"} | dict.fromkeys(GLTF, "io_scene_gltf2")


def require_for(kind: str) -> None:
    """Sinew does not change the user's preferences."""
    module = MODULES.get(kind)
    if module and not all(addon_utils.check(module)):
        raise SinewError(f'{kind} files need the add-on "{module}". Turn it on in the Preferences')
