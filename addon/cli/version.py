"""Which release of Sinew this is."""

import tomllib
from importlib import metadata
from pathlib import Path


def version() -> str:
    """An extension and a checkout have a manifest, and what pip installed has metadata."""
    manifest = Path(__file__).parents[2] / "blender_manifest.toml"
    if manifest.is_file():
        return str(tomllib.loads(manifest.read_text("utf-8"))["version"])
    return metadata.version("sinew-blender")
