"""A head-up display that drivers feed from the predictor's curves, so it needs no add-on."""

from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Node, NodesModifier, Object, Scene, TextCurve

from . import stage
from .jet import add_driver, drive
from .meshes import Geometry, box

LENS = 66.0
_DEPTH = LENS / 24  # from the camera: there the picture is 1.5 wide
# Brighter than white, to glow under Workbench's lights.
_GREEN, _YELLOW = (0.1, 2.0, 0.3), (2.5, 1.7, 0.05)
_BACKING = (0.0, 0.01, 0.03, 0.75)
_LINE, _TEXT = 0.005, 0.044
_LEFT, _RIGHT, _UPPER, _LOWER = -0.7, 0.39, 0.345, 0.29


def add_hud(scene: Scene, camera: Object, fighter: Object, predictor: Object) -> None:
    # The nose points at the crosshair. Lying as far off as the predictor, it has no parallax.
    reach = stage.add_object(scene, "Nose Line")
    reach.parent = fighter
    distance = add_driver(reach, "location", 1)
    distance.type = "AVERAGE"
    variable = distance.variables.new()
    variable.type = "LOC_DIFF"
    variable.targets[0].id, variable.targets[1].id = fighter, predictor

    ticks = _around(box((0.03, _LINE, 1e-4), (0.056, 0, 0)), 4)
    _marker(scene, camera, "Crosshair", ticks, _GREEN, reach)
    ring = _around(box((_LINE, 0.0075, 1e-4), (0.034, 0, 0)), 32)
    _marker(scene, camera, "Predictor Ring", ring, _YELLOW, predictor)

    for left in (_LEFT, _RIGHT):
        back = (left + 0.157, _LOWER + 0.042, -_DEPTH - 0.005)
        _attach(stage.add_mesh(scene, "HUD Panel", box((0.36, 0.13, 1e-4)), _BACKING, back), camera)
    for name, template, curves, decimals, at in (
        ("Error", ["ERROR  ", "°"], ["Error"], 3, (_LEFT, _UPPER)),
        ("Trim", ["TRIM  ", "  ", ""], ["Trim Pitch", "Trim Yaw"], 2, (_LEFT, _LOWER)),
        ("Hits", ["HITS  ", " / ", ""], ["Hits", "Shots"], 0, (_RIGHT, _UPPER)),
    ):
        text = _text(scene, camera, f"HUD {name}", at)
        _show_numbers(text, template, curves, decimals, predictor)
    for words, shown in (("PILOT", "a < 0.5"), ("HOLD FIRE", "b > 0.5"), ("FIRING", "a - b > 0.5")):
        text = _text(scene, camera, f"HUD {words.title()}", (_RIGHT, _LOWER))
        cast(TextCurve, text.data).body = words
        for axis in range(3):
            drive(text, "scale", axis, predictor, ["Engaged", "Holding Fire"], shown)


def _around(shape: Geometry, count: int) -> Geometry:
    """`count` copies round the Z axis."""
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    first, *rest = (
        shape.transformed([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        for cos, sin in zip(np.cos(angles), np.sin(angles), strict=True)
    )
    return sum(rest, first)


def _marker(
    scene: Scene, camera: Object, name: str, shape: Geometry, color: stage.Color, on: Object
) -> None:
    """A mark of constant size on the screen, over the object `on`."""
    marker = stage.add_mesh(scene, name, shape, color)
    _attach(marker, camera)
    stage.constrain(marker, "COPY_LOCATION", target=on)
    on_screen = {"distance": _DEPTH, "limit_mode": "LIMITDIST_ONSURFACE"}
    stage.constrain(marker, "LIMIT_DISTANCE", target=camera, **on_screen)


def _text(scene: Scene, camera: Object, name: str, at: tuple[float, float]) -> Object:
    font = cast(TextCurve, bpy.data.curves.new(name, "FONT"))
    font.size = _TEXT
    font.materials.append(stage.material(_GREEN))
    text = stage.add_object(scene, name, font, (*at, -_DEPTH))
    _attach(text, camera)
    return text


def _attach(obj: Object, camera: Object) -> None:
    obj.parent, obj.display.show_shadows = camera, False


def _show_numbers(
    text: Object, template: list[str], curves: list[str], decimals: int, predictor: Object
) -> None:
    """Have geometry nodes write the values of `curves` between the pieces of `template`."""
    tree: Any = bpy.data.node_groups.new(text.name, "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")

    def add(kind: str, source: Node | None = None, **inputs: object) -> Any:
        node = tree.nodes.new(kind)
        node.location.x = 200 * len(tree.nodes)
        if source:
            tree.links.new(source.outputs[0], node.inputs[0])
        for name, value in inputs.items():
            node.inputs[name].default_value = value
        return node

    line = add("FunctionNodeInputString")
    line.string = "".join(f"<{n}>" * (n > 0) + piece for n, piece in enumerate(template))
    for number, curve in enumerate(curves, start=1):
        digits = add("FunctionNodeValueToString", Decimals=decimals)
        drive(digits.inputs[0], "default_value", -1, predictor, [curve], "a")
        line = add("FunctionNodeReplaceString", line, Find=f"<{number}>")
        tree.links.new(digits.outputs[0], line.inputs["Replace"])
    paint = cast(TextCurve, text.data).materials[0]
    outlines = add("GeometryNodeStringToCurves", line, Size=_TEXT)
    letters = add("GeometryNodeRealizeInstances", add("GeometryNodeFillCurve", outlines))
    add("NodeGroupOutput", add("GeometryNodeSetMaterial", letters, Material=paint))
    cast(NodesModifier, text.modifiers.new("Readout", "NODES")).node_group = tree
