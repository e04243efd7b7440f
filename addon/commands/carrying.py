"""Carry: one step from a plain object to a prop in both hands."""

import math

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from .. import settings
from ..errors import SinewError
from ..progress import finish
from ..ragdoll.fitting.stances import outline
from ..ragdoll.maths import rotation as rot
from ..ragdoll.model.shot import Character
from ..ragdoll.planning import loads
from ..scene import cast
from ..scene.evaluate.edit_mode import out_of_edit_mode
from ..scene.read.reading import read_shot
from ..scene.timing import frame_range
from .holding import add_hold, remove_hold
from .setup import scene_of

_DENSITY = 100.0  # kilograms a cubic metre: a packed cardboard box
_MASSES = (0.005, 0.08)  # shares of the character's mass that two hands carry with ease


@out_of_edit_mode()
def carry(armature: Object, obj: Object, first: int, last: int | None = None) -> Object:
    """Have `obj` carried in both hands from the frame `first`, and let go on `last`.

    It becomes a prop, with a mass that suits the character unless it has one. If it is out of
    reach on that frame, it is moved into the hands. Returns the hold's empty.
    """
    _require_fit(armature, obj)
    scene, obj = scene_of(armature), cast.source_of(obj)
    if first not in frame_range(scene)[:-1]:
        raise SinewError(f"Frame {first} is outside the baked frames. Go to one of those")
    own = settings.of(obj)
    before = {name: getattr(own, name) for name in ("is_prop", "is_collider")}
    empty = add_hold(armature, "", obj, first, last)
    try:
        own.is_prop, own.is_collider = True, False
        _hand_over(scene, armature, obj, first)
    except Exception:
        remove_hold(empty)
        for name, value in before.items():
            setattr(own, name, value)
        raise
    empty.name, hold = "Carry", settings.of(empty).hold
    hold.carries = hold.drops = True
    if not before["is_prop"]:  # it waits where it is, until the hold sets it free
        own.keeps_animation, own.free_from = True, frame_range(scene)[-1]
    return empty


def _require_fit(armature: Object, obj: Object) -> None:
    if not (isinstance(armature, Object) and settings.of(armature).is_character):
        raise SinewError("There is no character to carry it. Select an armature and press Set Up")
    if not (isinstance(obj, Object) and obj.type in cast.GEOMETRY):
        raise SinewError(f'"{armature.name}" has nothing to carry. Give it a mesh')
    if obj.library:
        raise SinewError(f'"{obj.name}" is linked. Make a library override of it first')


def _hand_over(scene: Scene, armature: Object, obj: Object, frame: int) -> None:
    reading = finish(read_shot(scene, math.inf))
    carrier, load = (reading.shot.characters[reading.sources.index(o)] for o in (armature, obj))
    row, anatomy = reading.recording.frames.index(frame), carrier.bodies.anatomy
    if not anatomy.arms:
        raise SinewError(f'"{armature.name}" has no arms to carry with. Use Add Hold')
    place = load.motion[row, 0]
    if not (is_near := loads.can_take(carrier, load, row, place)):
        place = loads.in_hands(carrier, load, row)
    left = rot.rotate(anatomy.turn(carrier.motion[row], anatomy.chest), np.eye(3)[1])
    width, most = np.ptp(outline(load, place[None], [0]) @ left), loads.widest(carrier)
    if width > most:
        raise SinewError(
            f'"{obj.name}" is {width:.2f} m wide, and "{armature.name}" can carry {most:.2f} m.'
            " Make it smaller"
        )
    if not loads.can_take(carrier, load, row, place):
        raise SinewError(
            f'The arms of "{armature.name}" are too short for "{obj.name}". Use Add Hold'
        )
    if not is_near:
        _move(obj, (place.position - load.motion.position[row, 0]) / reading.scale)
    if not (settings.of(obj).mass or obj.rigid_body):
        settings.of(obj).mass = _mass(carrier, load)


def _move(obj: Object, way: rot.Array) -> None:
    if obj.animation_data and obj.animation_data.action:
        raise SinewError(f'"{obj.name}" is animated, and out of reach. Key it nearer to the hands')

    scene_of(obj).view_layers[0].update()
    obj.matrix_world = Matrix.Translation(way.tolist()) @ obj.matrix_world


def _mass(carrier: Character, load: Character) -> float:
    volume = np.prod(2 * load.shapes[0].size)
    return float(np.clip(_DENSITY * volume, *np.multiply(_MASSES, carrier.mass)))
