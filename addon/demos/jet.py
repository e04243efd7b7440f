"""A generated fighter, 15 m long, with its nose along +Y and control surfaces that move."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from bpy.types import Driver, FCurve, Object, Scene
from mathutils import Vector

from ..scene.typed import Struct
from . import stage
from .meshes import Geometry, ball, loft, rod, tube

Edge = tuple[float, float, float, float]  # of a wing, across its span: x, z, front y, back y

_FUSELAGE = [  # x, y, z, half width, half height; its bounds are centred on the origin
    (0, -7.0, 0.0, 0.6, 0.6),
    (0, -4.0, 0.0, 1.05, 0.75),
    (0, 0.0, 0.0, 1.15, 0.85),
    (0, 3.0, 0.0, 0.75, 0.72),
    (0, 5.3, -0.1, 0.48, 0.48),
    (0, 7.0, -0.25, 0.04, 0.04),
]
_GLASS, _FLAME = (0.03, 0.1, 0.2), (1.0, 0.5, 0.1)
_THROW = 0.6  # radians at full stick


def build_jet(scene: Scene, name: str, paint: stage.Color, trim: stage.Color) -> Object:
    jet = stage.add_mesh(scene, name, tube(_FUSELAGE, "Y", steps=4, squareness=0.15), paint)
    wing = _aerofoil((0.8, 0, 1.6, -3.1), (5.0, 0, -2.1, -3.1))
    strake = _aerofoil((0.4, 0, 4.6, -3.9), (1.9, 0, 0.8, -3.9), thickness=0.16)
    fin = _aerofoil((0.7, 0.4, -3.0, -5.9), (1.5, 3.1, -5.4, -6.3))
    intake = tube([(0.85, -2, -0.4, 0.3, 0.3), (0.9, 1.9, -0.5, 0.45, 0.42)], "Y", squareness=0.4)
    missile = tube(
        [(5.05, y, 0, radius, radius) for y, radius in ((-3.6, 0.11), (-0.9, 0.11), (-0.4, 0.01))],
        "Y",
    )
    for part, shape, color in (
        ("Wings", _pair(wing + strake + fin + intake), paint),
        ("Missiles", _pair(missile), trim),
        ("Canopy", ball((0.48, 1.7, 0.58), (0, 3.0, 0.6)), _GLASS),
        ("Nozzle", rod((0, -6.7, 0), (0, -7.5, 0), 0.62), stage.CHARCOAL),
        ("Flame", ball((0.46, 1.1, 0.46), (0, -7.4, 0)), _FLAME),
    ):
        stage.add_mesh(scene, f"{name} {part}", shape, color).parent = jet
    return jet


def add_control_surfaces(scene: Scene, jet: Object, color: stage.Color, sticks: Object) -> None:
    """Hinge them to `jet`. The "Stick Pitch", "Yaw" and "Roll" of `sticks` drive them."""
    surfaces: list[tuple[str, Edge, Edge, str, tuple[int, int]]] = [
        # The last column is which way the right and the left one turn about their outward hinge.
        ("Aileron", (1.95, 0, -3.1, -3.95), (4.9, 0, -3.1, -3.65), "Roll", (-1, -1)),
        ("Elevator", (0.7, 0, -4.7, -7.0), (3.1, 0, -6.4, -7.2), "Pitch", (-1, 1)),
        ("Rudder", (0.78, 0.65, -5.93, -6.8), (1.5, 3.1, -6.3, -6.85), "Yaw", (1, 1)),
    ]
    for name, root, tip, axis, signs in surfaces:
        for side, letter, sign in zip((1, -1), "RL", signs, strict=True):
            mirror = np.diag([side, 1, 1])
            start, end = (mirror @ (x, front, z) for x, z, front, _ in (root, tip))
            if name == "Elevator":  # it turns as a whole, on a spindle across the tail
                start[1] = end[1] = -5.9
            frame = Vector((end - start).tolist()).to_track_quat("X", "Y")
            shape = _aerofoil(root, tip, 0.08).transformed(mirror).moved(-start)
            local = shape.transformed(np.array(frame.to_matrix()).T)
            surface = stage.add_mesh(
                scene, f"{jet.name} {name}.{letter}", local, color, start.tolist()
            )
            surface.parent, surface.delta_rotation_euler = jet, frame.to_euler()
            drive(surface, "rotation_euler", 0, sticks, [f"Stick {axis}"], f"a * {sign * _THROW}")


def add_driver(owner: Struct, path: str, index: int) -> Driver:
    return cast(Driver, cast(FCurve, owner.driver_add(path, index)).driver)


def drive(
    owner: Struct, path: str, index: int, source: Object, names: Sequence[str], expression: str
) -> None:
    """Drive a property by a simple expression of the custom properties `names`, as a, b, ..."""
    driver = add_driver(owner, path, index)
    for letter, name in zip("abc", names, strict=False):
        variable = driver.variables.new()
        variable.name = letter
        variable.targets[0].id, variable.targets[0].data_path = source, f'["{name}"]'
    driver.expression = expression


def _aerofoil(root: Edge, tip: Edge, thickness: float = 0.11) -> Geometry:
    span = np.subtract(tip[:2], root[:2])
    normal = np.array([-span[1], 0, span[0]]) / np.hypot(*span) * thickness
    rings = []
    for (x, z, front, back), taper in ((root, 1.0), (tip, 0.4)):
        thickest = np.array([x, (front + back) / 2, z])
        rings.append(
            [(x, front, z), thickest + normal * taper, (x, back, z), thickest - normal * taper]
        )
    return loft(rings)


def _pair(shape: Geometry) -> Geometry:
    return shape + shape.mirrored()
