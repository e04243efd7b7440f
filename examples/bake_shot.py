"""Bake a shot with no window: the scene's characters collide with the objects that you name.

    blender --background shot.blend --python-exit-code 1 --python bake_shot.py \\
        -- baked.blend Floor Wall

Sinew must be installed in that Blender. Copy this script, and direct the shot in `prepare`.
"""

import argparse
import importlib
import sys
from pathlib import Path
from typing import Any

import bpy


def load_sinew() -> Any:
    """An extension's module is named after its repository: `bl_ext.user_default.sinew`."""
    preferences: Any = bpy.context.preferences
    for addon in preferences.addons:
        if addon.module.rpartition(".")[2] == "sinew":
            return importlib.import_module(addon.module)
    sys.exit("Sinew is not enabled. Install it under Edit > Preferences > Get Extensions")


def prepare(sinew: Any, scene: Any, colliders: list[str]) -> None:
    for name in colliders:
        if name not in scene.objects:
            raise sinew.SinewError(f'"{scene.name}" has no object "{name}"')
        scene.objects[name].sinew.is_collider = True
    for obj in scene.objects:
        # An armature with a source is the result of an earlier bake.
        if obj.type == "ARMATURE" and not obj.sinew.source:
            sinew.setup(obj)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bake_shot.py")
    parser.add_argument("output", type=Path, help="the .blend file to write")
    parser.add_argument("colliders", nargs="*", help="the names of the objects in the way")
    # Blender keeps the arguments before "--" for itself.
    options = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])

    sinew, scene = load_sinew(), bpy.context.scene
    try:
        prepare(sinew, scene, options.colliders)
        print(sinew.bake(scene))
    except sinew.SinewError as error:
        sys.exit(f"Error: {error}")
    bpy.ops.wm.save_as_mainfile(filepath=str(options.output.absolute()))


if __name__ == "__main__":
    main()
