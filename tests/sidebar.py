"""The sidebar, laid out by Blender itself. The `bpy` module paints nothing, but builds layouts."""

import re

import bpy

from sinew import panels
from sinew.addon.workspace import selection, survey


def in_view(kind="UI"):
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    region = next(region for region in area.regions if region.type == kind)
    return bpy.context.temp_override(window=window, area=area, region=region)


def drain(tick):
    """Call a timer until it asks for no more, as Blender would with a window."""
    while tick() is not None:
        pass


def lay_out(kind):
    """Blender's description of a panel or menu: nested dicts, with the buttons as leaves."""
    ours = (base for base in reversed(kind.__mro__) if base.__module__.startswith("sinew."))
    methods = {name: value for base in ours for name, value in vars(base).items()}
    drawn = type("Drawn", (), {k: v for k, v in methods.items() if not k.startswith("__")})()
    popup = bpy.context.window_manager.popmenu_begin__internal("")
    drawn.layout, drawn.is_popover = popup.layout.column(), False
    for method in ("draw_header", "draw_header_preset", "draw"):
        if hasattr(drawn, method):
            getattr(drawn, method)(bpy.context)
    return drawn.layout.introspect()[0]


def split_labels(layout):
    """Those that stand to the left of a field."""
    for split in (node for node in nodes(layout) if node["type"] == "LAYOUT_SPLIT"):
        for node in nodes(split["items"][0]) if split["items"] else ():
            if node.get("draw_string") and "operator" not in node:
                yield node["draw_string"]


def sidebar():
    """The layout of every panel and menu that shows now, by label."""
    kinds = [each for module in panels.MODULES for each in module.CLASSES]
    shown = {}
    with in_view():
        drain(survey.tick)
        for kind in (k for k in kinds if issubclass(k, bpy.types.Panel | bpy.types.Menu)):
            parent = getattr(kind, "bl_parent_id", None)
            is_held = not parent or getattr(bpy.types, parent).bl_label in shown
            if is_held and (not hasattr(kind, "poll") or kind.poll(bpy.context)):
                shown[kind.bl_label] = lay_out(kind)
    return shown


def nodes(layout):
    yield layout
    for item in layout.get("items", ()):
        yield from nodes(item)


def says(layout, text):
    """Spaces do not count, since a paragraph may be broken anywhere."""
    words = "".join(node.get("draw_string", "") for node in nodes(layout))
    return text.replace(" ", "") in words.replace(" ", "")


def buttons(layout):
    """The Python call of each operator's button, by its label."""
    return {node["draw_string"]: node["operator"] for node in nodes(layout) if "operator" in node}


def press(layout, label):
    """Blender does not escape the texts in the call, so it cannot be given to `eval`."""
    name, listed = re.fullmatch(r"bpy\.ops\.sinew\.(\w+)\((.*)\)", buttons(layout)[label]).groups()
    found = re.findall(r'(\w+)=(?:"(.*?)"|(-?\d+))(?:, (?=\w+=)|$)', listed)
    arguments = {key: int(number) if number else text for key, text, number in found}
    with in_view():
        return getattr(bpy.ops.sinew, name)(**arguments)


def activate(obj, *bones):
    """With `bones`, go on to Pose Mode and select them."""
    bpy.context.view_layer.update()
    selection.activate(bpy.context, obj)
    if bones:
        bpy.ops.object.mode_set(mode="POSE")
        selection.select_bones(obj, bones)
    return obj
