"""Rendering a demo, also on a machine with no display."""

import ctypes
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
from bpy.types import Scene

from ..atomic import replacing
from ..errors import SinewError

_EGL_LIBRARY = "libEGL.so.1"
_EGL_SURFACELESS = 0x31DD


def render_video(scene: Scene, path: str | Path) -> None:
    """Render the frame range with Workbench to an H.264 MP4. The scene keeps its settings."""
    target = Path(path).absolute()
    if not scene.camera:
        raise SinewError(f'The scene "{scene.name}" has no camera. Add one to render it.')
    if target.is_dir() or not target.parent.is_dir():
        raise SinewError(f'Cannot write "{target}". Name a file in a folder that exists.')
    require_graphics()
    render = scene.render
    with TemporaryDirectory() as folder, ExitStack() as stack:
        # Blender would read "#" and braces in the user's file name as a template.
        draft = Path(folder, "video.mp4")
        stack.enter_context(_changed(render, engine="BLENDER_WORKBENCH", filepath=str(draft)))
        movie = {"media_type": "VIDEO"} if bpy.app.version >= (5, 0) else {}
        stack.enter_context(_changed(render.image_settings, **movie, file_format="FFMPEG"))
        stack.enter_context(_changed(render.ffmpeg, format="MPEG4", codec="H264"))
        bpy.ops.render.render(animation=True, scene=scene.name)
        with replacing(target) as beside:
            shutil.copyfile(draft, beside)


def require_graphics() -> None:
    """Raise unless Blender can draw. Without its graphics libraries it would abort the process."""
    if sys.platform == "linux" and bpy.app.background and not _egl_starts():
        raise SinewError(
            "Rendering needs the system's EGL libraries. On Debian or Ubuntu, run:"
            " apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri"
        )


def _egl_starts() -> bool:
    try:
        egl = ctypes.CDLL(_EGL_LIBRARY)
    except OSError:
        return False
    egl.eglGetDisplay.restype = egl.eglGetPlatformDisplay.restype = ctypes.c_void_p
    displays = (egl.eglGetPlatformDisplay(_EGL_SURFACELESS, None, None), egl.eglGetDisplay(None))
    return any(egl.eglInitialize(ctypes.c_void_p(display), None, None) for display in displays)


@contextmanager
def _changed(settings: object, **values: object) -> Iterator[None]:
    before = {name: getattr(settings, name) for name in values}
    try:
        for name, value in values.items():
            setattr(settings, name, value)
        yield
    finally:
        for name, value in before.items():
            setattr(settings, name, value)
