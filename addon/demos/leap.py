"""A jump of seven stepped keys, in red as it was blocked, and beside it with Realism."""

from bpy.types import Object, Scene
from mathutils import Vector

from .. import api, settings
from ..ragdoll.report.report import Report
from . import stage
from .mannequin import BONES, build_mannequin
from .motion import SIDES, place_foot
from .posing import Posture, key_poses, turn
from .rigging import add_animated_twin

FRAMES = 70
# By frame: the hips and the ankles, each ahead and up in metres; then in degrees how far it bows,
# its feet point down, and its arms swing forward.
KEYS = {
    1: ((0.01, -0.01), (0.0, 0.0), 2, 0, 0),
    15: ((-0.08, -0.27), (0.0, 0.0), 38, 0, -50),
    24: ((0.26, 0.02), (0.07, 0.07), 20, 42, 120),
    35: ((0.75, 0.36), (0.7, 0.62), 18, 25, 85),
    45: ((1.12, -0.06), (1.4, 0.02), 10, -10, 35),
    51: ((1.31, -0.3), (1.4, 0.0), 36, 0, 50),
    FRAMES: ((1.41, -0.01), (1.4, 0.0), 2, 0, 0),
}


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    jumper = build_mannequin(scene, "Jumper")
    block(jumper)
    add_animated_twin(scene, jumper, (-0.5, -2.4, 0))
    api.setup(jumper)
    own = settings.of(jumper)
    own.realism, own.keep_height = 1.0, True

    stage.add_camera(scene, (7.0, -1.9, 1.4), (0, -1.9, 1.05))
    return api.bake(scene)


def block(armature: Object) -> None:
    """Key the poses, each held until the next."""
    poses = {}
    for frame, (hips, ankles, bow, point, swing) in KEYS.items():
        pose = poses[frame] = Posture(armature)
        pose.shift = Vector((0, -hips[0], hips[1]))
        pose.bend("hips", turn(0.7 * bow))
        pose.bend("spine", turn(0.3 * bow))
        pose.orient("head", turn(0.3 * bow))
        for side, sign in SIDES.items():
            _, y, z = BONES["foot.L"].head
            ankle = Vector((sign * 0.11, y - ankles[0], z + ankles[1]))
            place_foot(pose, side, ankle, point, toe=-max(point, 0) * (ankles[1] < 0.1))
            pose.bend(f"upper_arm.{side}", turn(-swing) @ turn(roll=sign * 8))
            pose.bend(f"forearm.{side}", turn(-20))
    key_poses(armature, poses, "CONSTANT")
