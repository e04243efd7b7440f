"""Reading and writing whole files. Reading one replaces the open scene."""

from pathlib import Path

GLTF = (".glb", ".gltf", ".vrm")
READ = (".blend", *GLTF, ".fbx", ".bvh")
WITH_CLIPS = (".glb", ".fbx")  # that hold several
EXPORTED = (*WITH_CLIPS, ".bvh")
WRITTEN = (".blend", *EXPORTED)
SCENERY = (".glb", ".gltf", ".fbx", ".obj")


def notes_path(target: Path) -> Path:
    """The JSON beside a set of reactions. A preset for that character may have the bare stem."""
    return target.with_suffix(".reactions.json")
