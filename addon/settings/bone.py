"""`pose_bone.sinew`: a bone's body, its joint, and how it follows the animation."""

from typing import Any

import bpy

from .fields import angle, choice, factor, number, pointer, switch, text, vector
from .realism import BoneRealismSettings

PARTS = [
    ("AUTO", "Automatic", "Leave it to Set Up"),
    ("LEG", "Thigh", "A leg starts here"),
    ("ARM", "Upper Arm", "An arm starts here"),
    ("END", "Foot or Hand", "The foot of this leg, or the hand of this arm, starts here"),
    ("HEAD", "Head", "This is the head"),
    ("NONE", "No Limb", "This chain is no leg and no arm, like a skirt or a wing"),
]


class BoneSettings(BoneRealismSettings, bpy.types.PropertyGroup):
    is_body: switch("Body", "Simulate this bone. Other bones ride on the body that carries them")
    part: choice(
        "Body Part",
        "What this bone is, if Set Up has misread the character",
        PARTS,
    )
    shape: choice(
        "Shape",
        "What this body collides as",
        [
            ("HULL", "Skin", "Wrap the skin that this bone moves"),
            ("CAPSULE", "Capsule", "A rounded cylinder along the limb"),
            ("BOX", "Box", "A box around the skin"),
            ("SPHERE", "Sphere", "A ball around the skin"),
        ],
    )
    shape_scale: number("Size", "Grow or shrink the shape", 1.0, min=0.05, soft_max=3.0)
    mass: number(
        "Mass", "How heavy this body is. At 0 it follows from its size", 0.0, min=0.0, unit="MASS"
    )

    mode: choice(
        "Mode",
        "How this body follows the animation",
        [
            ("MOTOR", "Muscle", "Follow the animated pose, and give way when blocked"),
            ("KEYFRAMED", "Keyframed", "Follow the animation exactly, dragging the neighbors"),
            ("PINNED", "Pinned", "Hold on to a place, and give way when blocked or out of reach"),
        ],
        keyable=True,
    )
    strength: factor("Strength", "How hard this joint holds its pose. 0 is limp", 1.0, keyable=True)
    looseness: factor(
        "Looseness", "Add lag, overshoot and follow-through, without sagging", 0.0, keyable=True
    )
    blend: factor("Blend", "Show the animation at 0, and the simulation at 1", 1.0, keyable=True)
    pin_target: pointer(
        bpy.types.Object,
        "Hold On To",
        "Move with this object while pinned. Leave empty to hold the animated place",
    )
    rotation_target: pointer(
        bpy.types.Object,
        "Match Rotation",
        "Follow this object's rotation instead of the animated pose",
    )

    pushed: choice(
        "Pushed by Body",
        "Whether the limbs push this body aside where the animation puts them through it",
        [
            ("AUTO", "Automatic", "If it hangs loose and is not animated, like a skirt or hair"),
            ("ALWAYS", "Always", "Also if it is animated or stiff"),
            ("NEVER", "Never", "Leave alone whatever overlap the animation has"),
        ],
    )
    link: factor(
        "Link",
        "How firmly this body is tied to the linked chains beside it, so that a knee does not slip"
        " between them",
        0.0,
    )
    jiggle: factor(
        "Jiggle", "How far this body can bounce out of its place. At 1, by half its width", 0.0
    )
    ignore: pointer(
        bpy.types.Collection,
        "Ignore",
        "This body passes through the colliders, props and characters in this collection",
    )

    use_custom_motor: switch(
        "Custom Spring", "Set this joint's spring by hand instead of by Looseness", keyable=True
    )
    frequency: number(
        "Swings/s",
        "How many times a second the joint swings about its pose",
        8.0,
        min=0.05,
        max=60.0,
        keyable=True,
    )
    damping_ratio: number(
        "Damping",
        "How soon the swinging dies down. Below 1 the joint overshoots",
        1.0,
        min=0.0,
        max=10.0,
        keyable=True,
    )
    max_force: number(
        "Force Limit",
        "How hard the joint can push, as a multiple of the usual for its limb",
        1.0,
        min=0.0,
        soft_max=20.0,
        keyable=True,
    )
    drive: choice(
        "Drive",
        "How the joint turns toward its pose",
        [
            ("SLERP", "Together", "Turn the shortest way, with one strength"),
            ("TWIST_SWING", "Twist and Swing", "Separate drives, each with its own strength"),
        ],
        keyable=True,
    )
    twist_strength: factor(
        "Twist", "How hard the joint holds its roll about the limb", 1.0, keyable=True
    )
    swing_strength: factor(
        "Swing", "How hard the joint holds the direction of the limb", 1.0, keyable=True
    )

    # The joint's frame: Y runs along the limb, and a hinge bends by a positive turn about X.
    joint: choice(
        "Joint",
        "How this body can turn on the one that carries it",
        [
            ("BALL", "Ball", "Swing and twist within the limits, like a shoulder"),
            ("HINGE", "Hinge", "Bend one way, like a knee or an elbow"),
            ("FREE", "Free", "Turn without limits"),
        ],
    )
    joint_offset: vector(
        "Position", "Where the joint is, from the bone's head", (0, 0, 0), subtype="TRANSLATION"
    )
    joint_rotation: vector(
        "Axes",
        "The joint's axes on the bone. Y runs along the limb, and a hinge bends about X",
        (0, 0, 0),
        subtype="EULER",
    )
    bend_min: angle("Bend Min", "How far the joint bends back from the rest pose", -45)
    bend_max: angle("Bend Max", "How far the joint bends forward from the rest pose", 45)
    twist_min: angle("Twist Min", "How far the limb rolls one way from the rest pose", -30)
    twist_max: angle("Twist Max", "How far the limb rolls the other way from the rest pose", 30)
    side_min: angle("Side Min", "How far the joint swings to one side of the rest pose", -45)
    side_max: angle("Side Max", "How far the joint swings to the other side of the rest pose", 45)

    fitted: text("Fitted", "What Set Up chose, by which it tells your edits from its own")
    known_as: text("Known As", "The name by which hits and aircraft aim at this bone")

    def keyframe_insert(self, data_path: str, **options: Any) -> Any:  # type: ignore[override]
        """Blender's own finds no path to a group of properties on a pose bone."""
        armature: Any = self.id_data
        bone = next(bone for bone in armature.pose.bones if bone.sinew == self)
        return armature.keyframe_insert(f"{bone.path_from_id()}.sinew.{data_path}", **options)
