"""The parts of `object.sinew` and `pose_bone.sinew` that give weight to the animator's own keys."""

from .fields import choice, factor, switch


class RealismSettings:
    realism: factor(
        "Realism",
        "Change the animation as little as it takes to obey gravity: jumps fly in an arc, the"
        " weight is over the feet, and feet do not slide",
        0.0,
        keyable=True,
    )
    keep_height: switch(
        "Keep Height",
        "Keep how high each jump goes, and change how long it takes. Off, the timing is kept",
        keyable=True,
    )
    keep_pose: switch(
        "Keep Pose", "Realism leaves the pose as it is on the frames where this is on", keyable=True
    )
    check_weight: switch(
        "Check Weight",
        "Also at Realism 0, have a bake mark and name the frames on which the animation is"
        " impossible",
    )


class BoneRealismSettings:
    keep_exact: switch(
        "Keep Exact", "Realism leaves this body just where it is animated", keyable=True
    )
    contact: choice(
        "Contact",
        "Whether Realism takes this body to rest on something",
        [
            ("AUTO", "Automatic", "If it is near the ground or a wall, and nearly still"),
            ("ON", "Touches", "It bears weight and does not slide, even on what is no collider"),
            ("OFF", "Free", "It bears no weight, and may slide"),
        ],
        keyable=True,
    )
