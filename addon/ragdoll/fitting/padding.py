"""Makes room for hair with its own armature, so that a head does not press it into the floor."""

from dataclasses import replace

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..model.shot import Character, Mode, Shape
from .skeleton import sphere_points

_BALL = sphere_points(30)


def padding(carrier: Pose, worn: Character) -> list[Shape]:
    """Extra shapes for a character animated as `carrier`: the parts of `worn` that cannot yield.

    That is its keyframed root, and the joints on it. One with legs is a passenger, and has none.
    """
    if worn.prop or worn.bodies.anatomy.legs or (worn.controls.mode[:, 0] != Mode.KEYFRAMED).any():
        return []
    on_bodies = carrier.inverse() @ worn.motion[:, :1]
    wander = rot.length(on_bodies.position - on_bodies.position.mean(0)).max(0)
    distance = rot.length(on_bodies.position[0])
    body = int((wander + distance / 100).argmin())  # the nearest, if the clip does not tell
    root = worn.shapes[0]
    shapes = [replace(root, body=body, pose=on_bodies[:, body] @ root.pose)]
    for child in np.flatnonzero(worn.bodies.parents == 0).tolist():
        radius = worn.shapes[child].size.min()
        joint = carrier[:, body].inverse() @ worn.motion[:, child]
        shapes.append(Shape(body, "SPHERE", joint, np.full(3, radius), _BALL * radius))
    return shapes
