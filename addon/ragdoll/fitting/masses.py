"""How heavy each body is: by its volume, within what a living body is like."""

import numpy as np

from ..maths import rotation as rot
from ..maths.rotation import Array
from ..model.anatomy import Anatomy, Limb
from ..model.shot import Shape

_DENSITY = 900.0
# Each kind's volume as a share of its box, and its inertia as a share of the box's at equal mass.
_SOLIDS = {"BOX": (1.0, 1.0), "HULL": (0.6, 0.75), "CAPSULE": (0.7, 0.8), "SPHERE": (0.524, 0.6)}
# Shares of the whole. Lighter legs cannot carry a cartoon's head, and heavier arms hold something.
_LEAST_LEGS, _ARMS = 0.2, (0.06, 0.16)
# A person's, after Dempster: the upper segment, the lower one, and the foot or hand.
_LEG, _ARM, _HEAD = (0.1, 0.0465, 0.0145), (0.028, 0.016, 0.006), 0.081
_BUILD = 13.0  # kilograms over the cube of the height: 70 at 1.75 m


def natural_masses(
    shapes: tuple[Shape, ...], parents: Array, anatomy: Anatomy, is_bare: bool
) -> Array:
    """Each body's kilograms. A bare skeleton that is built like a person gets a person's shares."""
    masses = np.array([_DENSITY * _SOLIDS[s.kind][0] * 8 * s.size.prod() for s in shapes])
    masses = masses[: len(parents)]
    arms = anatomy.arms + anatomy.more_arms
    for arm in arms:  # a shield or a sword may be part of the skin
        upper, *below = _parts(arm)
        for part, most in zip(below, (2.0, 0.6), strict=False):
            masses[part] *= min(1, most * masses[upper].sum() / masses[part].sum())
            upper = part
    total = masses.sum()
    # A light body between heavy ones, like a neck, whips about: let mass fall toward the ends.
    for body in range(len(parents) - 1, 0, -1):
        masses[parents[body]] = max(masses[parents[body]], masses[body])
    shares, fixed = masses / masses.sum(), []
    if is_bare and len(anatomy.legs) == len(arms) == 2:
        head = shapes[anatomy.head]  # the flesh that stands in for its skin is too thin to weigh
        total = _BUILD * (anatomy.rest[head.body] @ head.pose).apply(head.points)[:, 2].max() ** 3
        fixed += [(list(anatomy.neck), _HEAD)]
        for limb, own in zip(anatomy.limbs, (_LEG, _LEG, _ARM, _ARM), strict=True):
            fixed += zip(_parts(limb), own, strict=False)
    else:
        legs, hands = (
            [b for limb in some for part in _parts(limb) for b in part]
            for some in (anatomy.legs, anatomy.arms)
        )
        fixed += [(legs, max(shares[legs].sum(), _LEAST_LEGS))]
        fixed += [(hands, np.clip(shares[hands].sum(), *_ARMS))]
    fixed = [(part, share) for part, share in fixed if part]
    others = np.setdiff1d(np.arange(len(shares)), [body for part, _ in fixed for body in part])
    for part, share in [*fixed, (others.tolist(), 1 - sum(share for _, share in fixed))]:
        shares[part] *= share / shares[part].sum()
    return np.asarray(total * shares)


def weigh(natural: Array, given: Array, total: float) -> Array:
    """The masses that the user has set. Where `given` or `total` is 0, `natural` decides."""
    free = given <= 0
    if total > given.sum() and free.any():
        natural = natural * (total - given.sum()) / natural[free].sum()
    return np.where(free, natural, given)


def inertias(shapes: tuple[Shape, ...], masses: Array) -> Array:
    """(bodies, 3, 3): each body's inertia about the centre of its own shape."""
    own = shapes[: len(masses)]
    axes = rot.to_matrix(np.array([shape.pose.rotation for shape in own]))
    squares = np.array([_SOLIDS[shape.kind][1] * shape.size**2 for shape in own])
    moments = masses[:, None] * (squares.sum(1, keepdims=True) - squares) / 3
    return np.asarray(axes * moments[:, None] @ axes.swapaxes(1, 2))


def _parts(limb: Limb) -> list[list[int]]:
    """The bodies of a limb's first segment, of its others, and of any foot or hand."""
    first, *others = limb.segments
    return [[first], others, *([] if limb.end is None else [list(limb.extremity)])]
