"""Draws the physics over the viewport."""

import bpy
import numpy as np

from ..addon.scene import cast
from ..addon.workspace import figures, marks, selection, sketch, state, survey, typed
from ..addon.workspace.canvas import Canvas, Color, Points
from ..addon.workspace.typed import Context

_WIDTHS = {"LINES": 1.3, "NEEDLES": 2.6}  # pixels
_handler: object = None


def _draw() -> None:
    context, own = typed.context(), state.current()
    space, view = context.space_data, context.region_data
    assert isinstance(space, bpy.types.SpaceView3D) and view
    if not (own.show_overlay and space.overlay.show_overlays):
        return
    if not (characters := cast.characters(context.scene)):
        return
    found, canvas = survey.request(context.scene), Canvas()
    meant = {selection.armature(context), *map(cast.source_of, context.selected_objects)}
    if context.object and cast.is_figure(context.object):
        meant = set()  # its bodies would hide the pose
    for armature in characters:
        figure = figures.peek(armature)
        if figure and armature in meant and armature.mode != "EDIT":
            toward = np.array(view.view_matrix)[2, :3]
            sketch.add_character(canvas, context, armature, figure, toward)
    if own.show_marks:
        marks.add_hits(canvas, context.scene, characters if is_tab_open(context) else meant)
    if own.show_colliders and is_tab_open(context) and not context.screen.is_animation_playing:
        shown = [(cast.source_of(obj).session_uid, obj) for obj in context.visible_objects]
        for uids, color in ((found.colliders, marks.COLLIDER), (found.props, marks.PROP)):
            objects = (obj for uid, obj in shown if uid in uids and cast.has_surface(obj))
            marks.add_brackets(canvas, context.scene, objects, color)
    paint(context, canvas)


def is_tab_open(context: Context) -> bool:
    sidebars = (region for region in context.area.regions if region.type == "UI")
    return any(each.width > 1 and str(each.active_panel_category) == "Sinew" for each in sidebars)


def paint(context: Context, canvas: Canvas) -> None:
    import gpu  # there is none without a display
    from gpu_extras.batch import batch_for_shader

    pixel = context.preferences.system.ui_scale
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("NONE")  # shapes lie in the skin, which would half hide them
    for kind in ("TRIS", "LINES", "NEEDLES"):
        if not (parts := canvas.parts.get(kind)):
            continue
        rows = np.concatenate(parts)
        shader = gpu.shader.from_builtin("POLYLINE_FLAT_COLOR" if kind in _WIDTHS else "FLAT_COLOR")
        if kind in _WIDTHS:
            shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
            shader.uniform_float("lineWidth", _WIDTHS[kind] * pixel)
        content = {"pos": rows[:, :3].copy(), "color": rows[:, 3:].copy()}
        batch = batch_for_shader(shader, "LINES" if kind in _WIDTHS else "TRIS", content)  # type: ignore[arg-type]
        batch.draw(shader)
    for row in (row for part in canvas.parts.get("POINTS", ()) for row in part):
        paint_dot(context, row[:3], row[3:], 4.0)
    gpu.state.blend_set("NONE")


def paint_dot(context: Context, position: Points, color: Color, radius: float) -> None:
    """A disc with a dark rim that faces the viewer, `radius` pixels wide."""
    import gpu
    from gpu_extras.batch import batch_for_shader

    view, position = context.region_data, np.array(position)
    assert view
    depth = np.array(view.perspective_matrix)[3] @ (*position, 1.0)
    pixel = 2 * depth / (view.window_matrix[1][1] * context.region.height)
    around = np.linspace(0, 2 * np.pi, 17)
    circle = np.stack([np.cos(around), np.sin(around)], 1) @ np.array(view.view_matrix)[:2, :3]
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    slices = [(0, corner, corner + 1) for corner in range(1, 15)]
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
