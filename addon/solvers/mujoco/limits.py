"""Asymmetric limits on a ball joint, which by itself has only a cone.

A tendon from a far site on the parent, at `-FAR a`, to a site on the child, at `ARM b`, is
`FAR + ARM a.(R b)` long: linear in the joint's rotation matrix R. Pulleys add three such terms to
`2 (w² + v²) (cos(angle - middle) - cos(half)) + cos(half)`, where the angle about one axis is
`2 atan(v / w)`. So one lower limit on the length bounds that angle on both sides.
"""

from typing import Any

import numpy as np

from ...ragdoll.maths.rotation import Array

_FAR, _ARM = 1e8, 1e3  # with so long an arm, a joint that the animation shifts does not matter
_WATCHED = np.radians(12)  # a limit this near is handed to the solver


def add_limits(
    spec: Any, parent: Any, child: Any, rest: Array, limits: Array, inertia: float
) -> list[float]:
    """Bound the joint of `child`, whose axes on `parent` are the columns of `rest`.

    Returns each new tendon's inverse inertia, which MuJoCo cannot tell from the rest pose.
    """
    softness = []
    for axis, (least, most) in enumerate(limits.tolist()):
        middle, half = (most + least) / 2, (most - least) / 2
        if not half < np.radians(165):
            continue
        x, y, z = (axis + turn for turn in (0, 1 - 3 * (axis > 1), 2 - 3 * (axis > 0)))
        cos, sin, edge = np.cos(middle), np.sin(middle), np.cos(half)
        terms = (
            (cos * rest[:, y] + sin * rest[:, z], y, 1.0),
            (cos * rest[:, z] - sin * rest[:, y], z, 1.0),
            (rest[:, x], x, -edge),
        )
        tendon = spec.add_tendon(
            userdata=[2 * _ARM * np.sin(half)],  # its length a radian, at the limit
            limited=1,
            range=[3 * _FAR + _ARM * edge, 4 * _FAR],
            margin=2 * _ARM * (np.cos(max(half - _WATCHED, half / 2)) - edge),
            solimp_limit=[0.99, 0.99, 0.001, 0.5, 2],
        )
        for far, column, weight in terms:
            if column != y:
                tendon.wrap_pulley(1)
            near = [_ARM * weight * (index == column) for index in range(3)]
            for body, position in ((parent, child.pos - _FAR * far), (child, near)):
                name = f"{child.name} {axis} {column} {body.name}"
                body.add_site(name=name, pos=position)
                tendon.wrap_site(name)
        softness.append((2 * _ARM * np.sin(half)) ** 2 / inertia)
    return softness
