"""`object.sinew.aircraft`."""

import math
from functools import cache

import bpy

from ..translations import CONTEXT
from .fields import angle, choice, number, pointer, seconds, switch, text
from .renames import bone_chosen

_AXES = [
    (f"{sign}{axis}", f"{sign}{axis}", f"The object's own {sign}{axis} axis")
    for sign in "+-"
    for axis in "XYZ"
]


def _rate(name: str, tip: str, degrees: float) -> object:
    return angle(f"{name}/s", tip, degrees, min=math.radians(0.1), max=20 * math.pi)


def _small_angle(name: str, tip: str, degrees: float) -> object:
    return angle(name, tip, degrees, min=0.0, step=5, precision=3)


def _gain(name: str, tip: str, default: float) -> object:
    return number(name, tip, default, min=0.0, max=1000.0, soft_max=5.0)


def _stick(name: str, tip: str) -> object:
    tip += ". While the trigger is held, moving it trims the aim instead"
    return number(name, tip, 0.0, min=-1.0, max=1.0, subtype="FACTOR", keyable=True)


def _is_other(target: "TargetSettings", candidate: bpy.types.Object) -> bool:
    return candidate != target.id_data


def _is_part(target: "TargetSettings", candidate: bpy.types.Object) -> bool:
    return bool(target.object) and candidate in target.object.children_recursive


def _target_choices(settings: "AircraftSettings", _context: object) -> list[tuple[str, str, str]]:
    names = (entry.object.name if entry.object else "" for entry in settings.targets)
    return _numbered(tuple(names))


@cache  # Blender does not keep the strings alive
def _numbered(names: tuple[str, ...]) -> list[tuple[str, str, str]]:
    nearest = ("0", "Nearest", "The target nearest the nose when the trigger is pressed")
    tip = "This target, wherever it is"
    return [nearest, *((str(n), f"{n} {name}", tip) for n, name in enumerate(names, start=1))]


class TargetSettings(bpy.types.PropertyGroup):
    object: pointer(bpy.types.Object, "Target", "The object to shoot at", poll=_is_other)
    part: pointer(bpy.types.Object, "Part", "Aim at this child of the target", poll=_is_part)
    bone: text("Bone", "Aim at this bone of the target", update=bone_chosen)
    any_part: switch(
        "Any Part", "Aim at whichever child or bone is nearest the nose when the trigger is pressed"
    )
    radius: number(
        "Hit Radius",
        "How near a bullet must pass to hit. At 0 it follows from the part's size",
        0.0,
        min=0.0,
        unit="LENGTH",
    )


class AircraftSettings(bpy.types.PropertyGroup):
    is_aircraft: switch("Aircraft", "Fly this object when baking")
    forward: choice("Nose", "Where the nose and the guns point", _AXES, default="+Y")
    up: choice(
        "Top",
        "Where the canopy points. If that is along the nose, +Z or else +Y counts",
        _AXES,
        default="+Z",
    )

    targets: bpy.props.CollectionProperty(
        type=TargetSettings,
        name="Targets",
        description="What the aircraft may shoot at",
        translation_context=CONTEXT,
        override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"},
    )
    trigger: switch(
        "Trigger", "While this is on, the aircraft aims itself and fires", True, keyable=True
    )
    # A choice, because Blender would ease a keyed number through the targets in between.
    target: bpy.props.EnumProperty(
        name="Attack",
        description="Which target to attack",
        translation_context=CONTEXT,
        items=_target_choices,
        options={"ANIMATABLE"},
        override={"LIBRARY_OVERRIDABLE"},
    )
    stick_pitch: _stick("Pull Up", "The stick, from -1 (full dive) to 1 (full climb)")
    stick_turn: _stick("Turn Right", "The stick, from -1 (full left) to 1 (full right)")

    airframe: choice(
        "Airframe",
        "How quickly the aircraft turns",
        [
            ("AGILE", "Agile", "A light fighter"),
            ("HEAVY", "Heavy", "Slow to roll and to answer the stick"),
            ("CUSTOM", "Custom", "Set the rates and the lag by hand"),
        ],
    )
    pitch_rate: _rate("Pitch", "How fast full stick raises the nose", 40)
    yaw_rate: _rate("Yaw", "How fast full rudder swings the nose", 15)
    roll_rate: _rate("Roll", "How fast full stick rolls the wings", 120)
    lag: number(
        "Lag", "How late it answers the stick", 0.2, min=0.02, max=5.0, unit="TIME_ABSOLUTE"
    )
    path: choice(
        "Own Path",
        "What becomes of the object's own animation once the trigger or the stick takes over",
        [
            ("RETURN", "Return", "Fly freely, and head back to the path whenever they are let go"),
            ("LEAVE", "Leave", "Fly freely from then on"),
            ("KEEP", "Keep", "Stay on the path and only turn, as a turret does"),
        ],
    )
    speed: number(
        "Speed",
        "How fast an aircraft with no animation of its own starts. At 0, as fast as its target",
        0.0,
        min=0.0,
        unit="VELOCITY",
    )
    acceleration: number(
        "Acceleration", "How quickly it changes speed", 40.0, min=0.0, unit="ACCELERATION"
    )
    distance: number(
        "Distance",
        "How far it stays from the target. At 0, as far as when the trigger was pressed",
        0.0,
        min=0.0,
        unit="LENGTH",
    )
    stalls: switch("Stall", "Pulling too hard makes the aircraft shake and drop its nose", True)
    stall_angle: angle(
        "Stall Angle",
        "The angle between nose and flight path at which the wings stall",
        12,
        min=math.radians(1),
        max=math.radians(80),
    )
    limiter: switch("Limiter", "Ease the stick off before the wings stall", True)

    tuning: choice(
        "Tuning",
        "How the assist steers",
        [
            ("DERIVED", "Precise", "Gains that suit the airframe, with its lag made up for"),
            (
                "CLASSIC",
                "Classic",
                "Fixed gains, as in a game. It lags a little behind a weaving target",
            ),
            ("CUSTOM", "Custom", "Set the gains by hand"),
        ],
    )
    p: _gain("P", "How hard it steers for each degree that the aim is off", 0.45)
    i: _gain("I", "How hard it steers against a miss that lasts. This acts slowly", 0.0)
    d: _gain("D", "How hard it brakes as the aim closes in, so that it does not overshoot", 0.1)
    bias: switch("Bias", "Add the stick that keeps pace with the target's turn", True)
    filter_time: seconds("Filter", "Longer calms the stick, but can overshoot", 0.1)
    filtered: choice(
        "Filter On",
        "What the filter smooths",
        [
            ("ERROR", "Error", "The angle from the nose to the aim point"),
            ("SET_POINT", "Aim Point", "The aim point alone, which adds no overshoot"),
        ],
    )
    noise: _small_angle("Noise", "How unsteadily the assist sees the target", 0)
    trim_angle: _small_angle("Trim", "How far a full stick moves the aim from the predictor", 2)
    snap_nose: switch("Snap Nose", "Cheat: put the nose exactly on the aim point once it is close")
    bend_gun: switch("Bend Gun", "Cheat: fire exactly at the aim point once the nose is close")
    cheat_angle: _small_angle("Within", "The cheats act only while the error is under this", 0.5)
    cheat_rate: _rate("Drift", "The cheats act only while the error changes slower than this", 2)

    muzzle_speed: number(
        "Muzzle Speed", "How fast bullets leave the gun", 800.0, min=0.0, unit="VELOCITY"
    )
    fire_rate: number("Shots/s", "The rate of fire", 15.0, min=0.1, max=60.0)
    bullet_life: number(
        "Bullet Life", "How long a bullet flies", 2.0, min=0.05, max=20.0, unit="TIME_ABSOLUTE"
    )
    hold_angle: _small_angle("Hold Fire", "The guns wait until the error is under this", 0.25)
    hold_time: seconds("Settle For", "How long the error must stay that small first", 0.1)
    tracer_width: number(
        "Tracer Width", "How thick shots are drawn. At 0 none are", 0.3, min=0.0, unit="LENGTH"
    )

    own_action: pointer(bpy.types.Action, "Own Action", "The animation that the bake replaced")
    own_state: text("Own State", "How the object stood before the bake")
    role: choice(
        "Role",
        "What this object is to the aircraft whose bake made it",
        [
            ("NONE", "None", "No bake made it"),
            ("PREDICTOR", "Predictor", "The point to aim at"),
            ("TRACER", "Tracer", "A bullet"),
        ],
    )
    owner: pointer(bpy.types.Object, "Owner", "The aircraft whose bake made this object")


CLASSES = (TargetSettings, AircraftSettings)


def aircraft_of(obj: bpy.types.Object) -> AircraftSettings:
    """`obj.sinew.aircraft`, with its type."""
    own: AircraftSettings = obj.sinew.aircraft  # type: ignore[attr-defined]
    return own
