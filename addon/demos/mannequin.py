"""A generated human figure: 1.75 m tall, facing -Y, with its soles on z = 0."""

from collections.abc import Mapping, Sequence

from bpy.types import Object, Scene

from .meshes import ball, tube
from .rigging import Bone, Part, add_armature, add_skin, chain_weights, with_right_side

BONES = with_right_side(
    {
        "hips": Bone("", (0, 0, 0.96), (0, 0.005, 1.06)),
        "spine": Bone("hips", (0, 0.005, 1.06), (0, 0.005, 1.22)),
        "chest": Bone("spine", (0, 0.005, 1.22), (0, 0.015, 1.48)),
        "neck": Bone("chest", (0, 0.015, 1.48), (0, 0, 1.57)),
        "head": Bone("neck", (0, 0, 1.57), (0, 0, 1.75)),
        "shoulder.L": Bone("chest", (0.03, 0, 1.43), (0.18, 0.01, 1.405)),
        "upper_arm.L": Bone("shoulder.L", (0.18, 0.01, 1.405), (0.29, 0.025, 1.14)),
        "forearm.L": Bone("upper_arm.L", (0.29, 0.025, 1.14), (0.375, -0.015, 0.905)),
        "hand.L": Bone("forearm.L", (0.375, -0.015, 0.905), (0.41, -0.035, 0.76)),
        "thigh.L": Bone("hips", (0.09, 0, 0.92), (0.095, -0.015, 0.5)),
        "shin.L": Bone("thigh.L", (0.095, -0.015, 0.5), (0.1, 0.02, 0.08)),
        "foot.L": Bone("shin.L", (0.1, 0.02, 0.08), (0.1, -0.11, 0.022)),
        "toe.L": Bone("foot.L", (0.1, -0.11, 0.022), (0.1, -0.185, 0.022)),
    }
)

# Sections of the skin: the center's x, y and z, then half the width and half the depth.
_TRUNK = [
    (0, 0.01, 0.83, 0.01, 0.01),
    (0, 0.01, 0.845, 0.055, 0.06),
    (0, 0.014, 0.9, 0.13, 0.102),
    (0, 0.012, 0.97, 0.158, 0.11),
    (0, 0, 1.04, 0.143, 0.098),
    (0, -0.005, 1.11, 0.127, 0.09),
    (0, -0.006, 1.21, 0.145, 0.104),
    (0, -0.006, 1.32, 0.168, 0.12),
    (0, 0.004, 1.405, 0.178, 0.104),
    (0, 0.014, 1.452, 0.165, 0.076),
    (0, 0.016, 1.492, 0.072, 0.056),
    (0, 0.008, 1.53, 0.046, 0.048),
    (0, 0, 1.6, 0.044, 0.046),
]
_HEAD = [
    (0, -0.06, 1.518, 0.006, 0.006),
    (0, -0.054, 1.528, 0.033, 0.036),
    (0, -0.03, 1.565, 0.06, 0.072),
    (0, -0.012, 1.62, 0.075, 0.095),
    (0, -0.006, 1.67, 0.079, 0.1),
    (0, -0.003, 1.715, 0.064, 0.081),
    (0, 0, 1.742, 0.034, 0.043),
    (0, 0, 1.75, 0.004, 0.005),
]
_ARM = [
    (0.172, 0.01, 1.458, 0.008, 0.008),
    (0.176, 0.01, 1.447, 0.038, 0.038),
    (0.188, 0.01, 1.405, 0.06, 0.062),
    (0.21, 0.012, 1.345, 0.055, 0.058),
    (0.244, 0.016, 1.26, 0.048, 0.052),
    (0.278, 0.023, 1.175, 0.039, 0.04),
    (0.29, 0.025, 1.14, 0.038, 0.038),
    (0.312, 0.015, 1.08, 0.043, 0.043),
    (0.346, -0.001, 0.985, 0.031, 0.034),
    (0.375, -0.015, 0.905, 0.02, 0.026),
    (0.39, -0.022, 0.86, 0.021, 0.04),
    (0.403, -0.028, 0.81, 0.019, 0.045),
    (0.402, -0.033, 0.765, 0.015, 0.04),
    (0.391, -0.036, 0.737, 0.011, 0.028),
    (0.386, -0.036, 0.73, 0.003, 0.008),
]
_THUMB = [
    (0.378, -0.03, 0.89, 0.006, 0.006),
    (0.38, -0.05, 0.86, 0.017, 0.019),
    (0.378, -0.074, 0.825, 0.012, 0.013),
    (0.375, -0.083, 0.8, 0.01, 0.01),
    (0.374, -0.084, 0.792, 0.002, 0.002),
]
_LEG = [
    (0.085, 0.005, 1.0, 0.01, 0.01),
    (0.087, 0.005, 0.98, 0.055, 0.06),
    (0.09, 0.004, 0.91, 0.082, 0.092),
    (0.094, -0.004, 0.8, 0.083, 0.09),
    (0.095, -0.012, 0.66, 0.07, 0.075),
    (0.095, -0.015, 0.55, 0.053, 0.057),
    (0.095, -0.015, 0.5, 0.051, 0.054),
    (0.096, -0.007, 0.45, 0.048, 0.051),
    (0.098, 0.009, 0.36, 0.055, 0.061),
    (0.099, 0.015, 0.23, 0.04, 0.044),
    (0.1, 0.02, 0.12, 0.029, 0.034),
    (0.1, 0.02, 0.07, 0.032, 0.04),
    (0.1, 0.02, 0.04, 0.02, 0.025),
]
# Along the foot the last figure is half the height.
_FOOT = [
    (0.1, 0.078, 0.032, 0.008, 0.01),
    (0.1, 0.07, 0.034, 0.026, 0.029),
    (0.1, 0.045, 0.043, 0.035, 0.043),
    (0.1, -0.005, 0.049, 0.037, 0.049),
    (0.1, -0.06, 0.034, 0.043, 0.034),
    (0.1, -0.11, 0.022, 0.048, 0.022),
    (0.097, -0.16, 0.017, 0.041, 0.017),
    (0.094, -0.182, 0.015, 0.025, 0.011),
    (0.093, -0.187, 0.015, 0.008, 0.004),
]


def build_mannequin(
    scene: Scene,
    name: str = "Mannequin",
    more_bones: Mapping[str, Bone] | None = None,
    more_skin: Sequence[Part] = (),
) -> Object:
    """Add the figure to `scene`, and return its armature. The skin is the armature's child."""
    armature = add_armature(scene, name, {**BONES, **(more_bones or {})})
    left = _limbs()
    right = [part.mirrored() for part in left]
    add_skin(scene, armature, [*_trunk_and_head(), *left, *right, *more_skin])
    return armature


def _trunk_and_head() -> list[Part]:
    trunk = tube(_TRUNK, sides=24, steps=3, squareness=0.15)
    bones = ["hips", "spine", "chest", "neck", "head"]
    joints = [(0.99, 1.13), (1.14, 1.3), (1.465, 1.51), (1.54, 1.59)]
    visor = ball((0.073, 0.07, 0.042), (0, -0.044, 1.645), sides=32)
    return [
        Part(trunk, chain_weights(trunk.vertices[:, 2], bones, joints)),
        Part(tube(_HEAD, sides=24, steps=3), {"head": 1.0}),
        Part(visor, {"head": 1.0}, dark=True),
    ]


def _limbs() -> list[Part]:
    arm, leg = tube(_ARM, steps=2), tube(_LEG, steps=3)
    foot = tube(_FOOT, "Y", steps=2, squareness=0.3)
    foot.vertices[:, 2].clip(0, out=foot.vertices[:, 2])  # a flat sole
    arm_bones, arm_joints = ["upper_arm.L", "forearm.L", "hand.L"], [(1.18, 1.1), (0.93, 0.88)]
    leg_bones, leg_joints = ["thigh.L", "shin.L", "foot.L"], [(0.55, 0.45), (0.13, 0.06)]
    return [
        Part(arm, chain_weights(arm.vertices[:, 2], arm_bones, arm_joints)),
        Part(tube(_THUMB, sides=8, steps=2), {"hand.L": 1.0}),
        Part(leg, chain_weights(leg.vertices[:, 2], leg_bones, leg_joints)),
        Part(foot, chain_weights(foot.vertices[:, 1], ["foot.L", "toe.L"], [(-0.09, -0.12)])),
    ]
