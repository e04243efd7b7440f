"""Which bodies are legs, arms, trunk and head: the layout of the bones, in terms of bodies."""

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import UP, Array
from ..model.anatomy import Anatomy, Limb
from .layout import Run
from .soles import underside
from .tree import Tree

_SOLE = 0.04  # leg lengths above a foot's lowest point that touch the ground


def fit_anatomy(
    tree: Tree, rest: Pose, rests: Array, hinges: Array, outlines: list[Array], soles: list[Array]
) -> Anatomy:
    """The limbs, trunk and neck. `rest` has the bodies at rest, and `outlines` are on them.

    `soles` are the normals of the legs' soles in that pose, as far as the layout tells.
    """
    layout = tree.layout
    upright = Pose(np.zeros(3), rot.from_matrix(layout.axes))
    rest = upright @ Pose(rest.position - rest.position[0], rest.rotation)

    def limb(run: Run, place: int, sole: Array | None) -> Limb:
        segments, end = tree.limb(run)
        foot = segments[-1] if end is None else end
        extremity = tree.below(foot)
        points = np.concatenate([rest[body].apply(outlines[body]) for body in extremity])
        tip = np.array([0.0, max(outlines[foot][:, 1].max(), 1e-9), 0.0])
        if end is not None:
            tip = rest[segments[-1]].inverse().apply(rest.position[end])
        length = rot.length(np.diff(rest.position[segments], axis=0)).sum() + rot.length(tip)
        on_foot = rest[foot].inverse().apply(points)
        if sole is not None:
            normal = UP if end is None else underside(points, layout.axes @ sole)
            on_foot = on_foot[points @ normal <= (points @ normal).min() + _SOLE * length]
            flat = rot.from_vector(rot.unit(rot.cross(normal, UP)) * np.arccos(min(normal[2], 1)))
            ankle = Pose(rest.position[foot].copy(), rot.IDENTITY)
            rest[extremity] = ankle @ Pose(np.zeros(3), flat) @ ankle.inverse() @ rest[extremity]
        above = tree.path(segments[0])[:-1]
        twin = (layout.arms if sole is None else layout.legs)[place ^ 1]
        collar = [body for body in above if body not in tree.along(twin.line)]
        # Three segments fold like a Z, so a hinge at the second joint turns the other way.
        is_hock = len(segments) > 2 and hinges[segments[2]] and not hinges[segments[1]]
        hinge = rest.rotation[segments[1 + is_hock]]
        axis = rot.rotate(rot.between(rest.rotation[segments[1]], hinge), np.eye(3)[0])
        return Limb(
            tuple(above),
            tuple(segments),
            end,
            tip,
            -axis if is_hock else axis,
            rests,
            tuple(sorted({*collar, *segments, *extremity})),
            tuple(extremity),
            float(length),
            on_foot,
            -1 if place % 2 else 1,
        )

    legs = tuple(limb(run, at, soles[at]) for at, run in tree.jointed(layout.legs))
    arms = tuple(limb(run, at, None) for at, run in tree.jointed(layout.arms))
    lowest = [rest[leg.foot].apply(leg.sole) for leg in legs]
    lowest = lowest or [rest[body].apply(points) for body, points in enumerate(outlines)]
    rest.position[:, 2] -= np.concatenate(lowest)[:, 2].min()
    trunk = tree.path(max(tree.along(layout.trunk), default=0))
    neck = [body for body in tree.along(layout.neck) if body not in trunk]
    return Anatomy(legs, arms[:2], arms[2:], tuple(trunk), tuple(neck), rest)
