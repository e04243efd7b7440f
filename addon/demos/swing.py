"""A figure swings off a ledge on two ropes, lets go, and tumbles."""

from typing import cast

from bpy.types import Curve, Scene
from mathutils import Vector

from .. import api, settings
from ..ragdoll.report.report import Report
from ..scene.curves import write_keys
from . import motion, stage
from .mannequin import build_mannequin
from .meshes import box
from .posing import Posture, animate, turn

FRAMES, LEAP, RELEASE = 130, 8, 72
LEDGE, HOOK = 1.4, (0.0, -2.2, 6.0)  # the height of the ledge; the middle of the beam
GRIP = Vector((0.22, -0.22, 1.86))  # the left wrist


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    stage.add_collider(scene, "Ledge", box((1.6, 1.6, LEDGE), (0, 0.7, LEDGE / 2)))
    stage.add_mesh(scene, "Beam", box((3, 0.2, 0.2), (0, 0, 0.1)), stage.CHARCOAL, HOOK)
    figure = build_mannequin(scene)
    animate(figure, FRAMES, _hang_on)
    figure.location.z = LEDGE
    api.setup(figure, reflexes=False)
    # Without strength in its hips it is on its own, while its limbs keep their pose.
    api.set_bones(figure, "hips", frame=LEAP - 1, strength=1)
    api.set_bones(figure, "hips", frame=LEAP, strength=0)
    write_keys(figure, "sinew.strength", [RELEASE + 8, RELEASE + 16], [1, 0])
    length = (Vector(HOOK) - GRIP - figure.location).length - 0.06
    for side, sign in motion.SIDES.items():
        hook = stage.add_object(scene, f"Hook.{side}", at=(sign * GRIP.x, *HOOK[1:]))
        api.add_hold(figure, f"hand.{side}", hook, 1, RELEASE, length=length)

    stage.add_camera(scene, (12.5, -6.5, 3.0), (0, -2.5, 2.7), lens=38)
    report = api.bake(scene)
    for rope in (cast(Curve, obj.data) for obj in scene.objects if settings.of(obj).hold.rope_of):
        rope.bevel_depth = 0.02
        rope.materials.append(stage.material(stage.AMBER))
    return report


def _hang_on(pose: Posture, time: float) -> None:
    """Both hands are overhead, and the knees come up for the swing."""
    tucks = {LEAP + 2: 0, LEAP + 16: 1, RELEASE - 4: 1, RELEASE + 10: 0.3}
    tuck = float(stage.eased(tucks, [30 * time])[0])
    for side, sign in motion.SIDES.items():
        wrist = GRIP * Vector((sign, 1, 1))
        pose.reach(f"hand.{side}", wrist, Vector((sign, -0.5, -0.5)))
        pose.bend(f"thigh.{side}", turn(-tuck * (65 + 10 * sign)))
        pose.bend(f"shin.{side}", turn(tuck * 75))
