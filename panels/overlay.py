"""Draws the physics over the viewport."""

from typing import Any

import bpy
import numpy as np

from ..addon.scene import cast
from ..addon.workspace import figures, selection, sketch, state, survey

_WIDTHS = {"LINES": 1.3, "NEEDLES": 2.6}  # pixels
_handler: Any = None


def _draw() -> None:
    context: Any = bpy.context
    if not (state.current().show_overlay and context.space_data.overlay.show_overlays):
        return
    if not (characters := cast.characters(context.scene)):
        return
    survey.request(context.scene)
    drawing, toward = sketch.Sketch(), np.array(context.region_data.view_matrix)[2, :3]
    active = selection.character(context)
    for armature in characters:
        figure = figures.peek(armature)
        is_meant = armature == active or armature.select_get()
        if figure and is_meant and armature.mode != "EDIT":
            sketch.add_character(drawing, context, armature, figure, toward)
    paint(context, drawing)


def paint(context: Any, drawing: sketch.Sketch) -> None:
    import gpu  # there is none without a display
    from gpu_extras.batch import batch_for_shader

    pixel = context.preferences.system.ui_scale
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("NONE")  # shapes lie in the skin, which would half hide them
    for kind in ("TRIS", "LINES", "NEEDLES"):
        if not (parts := drawing.parts.get(kind)):
            continue
        rows = np.concatenate(parts)
        shader: Any = gpu.shader.from_builtin(
            "POLYLINE_FLAT_COLOR" if kind in _WIDTHS else "FLAT_COLOR"
        )
        if kind in _WIDTHS:
            shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
            shader.uniform_float("lineWidth", _WIDTHS[kind] * pixel)
        content: Any = {"pos": rows[:, :3].copy(), "color": rows[:, 3:].copy()}
        batch_for_shader(shader, "LINES" if kind in _WIDTHS else "TRIS", content).draw(shader)
    for row in (row for part in drawing.parts.get("POINTS", ()) for row in part):
        paint_dot(context, row[:3], row[3:], 4.0)
    gpu.state.blend_set("NONE")


def paint_dot(context: Any, position: Any, color: Any, radius: float) -> None:
    """A disc with a dark rim that faces the viewer, `radius` pixels wide."""
    import gpu
    from gpu_extras.batch import batch_for_shader

    view = context.region_data
    depth = np.array(view.perspective_matrix)[3] @ (*position, 1.0)
    pixel = 2 * depth / (view.window_matrix[1][1] * context.region.height)
    around = np.linspace(0, 2 * np.pi, 17)
    circle = np.stack([np.cos(around), np.sin(around)], 1) @ np.array(view.view_matrix)[:2, :3]
    shader: Any = gpu.shader.from_builtin("UNIFORM_COLOR")
    slices: Any = [(0, corner, corner + 1) for corner in range(1, 15)]
    for size, fill in ((radius + 1.5, (0, 0, 0, 1)), (radius, tuple(color))):
        rim = position + circle * size * pixel * context.preferences.system.ui_scale
        shader.uniform_float("color", fill)
        batch_for_shader(shader, "TRIS", {"pos": rim.tolist()}, indices=slices).draw(shader)


def register() -> None:
    global _handler
    _handler = bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW")


def unregister() -> None:
    global _handler
    bpy.types.SpaceView3D.draw_handler_remove(_handler, "WINDOW")
    _handler = None
