"""Sinew: physics-driven character animation for Blender.

The names in `addon/api.py` are available here, as `sinew.setup`, `sinew.bake` and so on, and so
is `sinew.demos`.
Nothing is imported until it is asked for, so the numpy-only parts load without Blender.
"""

from importlib import import_module
from typing import Any

# For the `bpy` module, which enables Sinew as a plain add-on. Extensions use the manifest.
bl_info = {"name": "Sinew", "blender": (4, 3, 0), "category": "Animation"}


def register() -> None:
    import_module(".registration", __name__).register()


def unregister() -> None:
    import_module(".registration", __name__).unregister()


def __getattr__(name: str) -> Any:
    is_own = name.startswith("_") or name in ("addon", "operators", "panels", "registration")
    if name == "demos":
        return import_module(".addon.demos", __name__)
    # In a checkout named like "sinew-main", pytest loads this file as no package, and probes it.
    if __package__ and not is_own:
        api = import_module(".addon.api", __name__)
        if name in api.__all__:
            return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
