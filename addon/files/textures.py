"""File names for the textures that an FBX embeds."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePath

import bpy
from bpy.types import Image

_SUFFIXES = {b"\xff\xd8": ".jpg", b"RIFF": ".webp"}  # by how the file starts; else a PNG


@contextmanager
def named_textures() -> Iterator[None]:
    """A picture that came packed in a GLB has no path, and an engine unpacks it by that."""
    taken = {PurePath(image.filepath_raw).name.casefold() for image in bpy.data.images}
    with ExitStack() as undo:
        for image in bpy.data.images:
            if image.packed_file and not PurePath(image.filepath_raw).suffix:
                stem, suffix = bpy.path.clean_name(PurePath(image.name).stem), _suffix(image)
                while f"{stem}{suffix}".casefold() in taken:
                    stem += "_"
                taken.add(f"{stem}{suffix}".casefold())
                undo.callback(setattr, image, "filepath_raw", image.filepath_raw)
                image.filepath_raw = f"//{stem}{suffix}"
        yield


def _suffix(image: Image) -> str:
    data = image.packed_file.data if image.packed_file else b""
    return next((suffix for start, suffix in _SUFFIXES.items() if data.startswith(start)), ".png")
