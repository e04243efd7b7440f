"""The ways in which bodies with a level back get up. `postures` explains the numbers.

An animal's hips are level when it stands, and its legs fold and swing from their rest pose.
"""

from .postures import Contact, Posture, Route
from .routes import ALWAYS, both

P, C = Posture, Contact

# fmt: off
_ON_ITS_SIDE = (
    P(-3.5, (0, 165, 0), (0, -10, 0), 10, both((10, 70, 0)), both((10, 70, 0))),
    P(-2.95, (0, 90, 0), (0, -4, 0), 0, both((10, 50, 0)), both((10, 50, 0))),
)
_STANDING = P(0.45, (0, 0, 0), (0, 0, 0), 0, both((0, 15, 0)), both((0, 15, 0)))

# As a horse or a dog does: onto the breastbone, front legs out, up in front, and a heave behind.
ON_FOUR_LEGS = Route(
    "forehand-first",
    (
        *_ON_ITS_SIDE,
        P(-2.35, (0, 62, 0), (0, -30, 0), -15, both((40, 105, 0)), both((45, 110, 0))),
        P(-1.7, (-4, 30, 0), (0, -24, 0), -15, both((48, 112, 10)), both((66, 60, 6))),
        P(-1.0, (-24, 12, 0), (0, -10, 0), 10, both((20, 112, 12)), both((-4, 25, 4))),
        P(-0.45, (-12, 3, 0), (4, -3, 0), 25, both((6, 85, 8)), both((-8, 25, 2))),
        P(0.0, (-2, 0, 0), (0, 0, 0), 12, both((0, 40, 3)), both((-2, 20, 0))),
        _STANDING,
    ),
    (0, 1, 2, 3, 4),
    (C("seat", 0, ALWAYS, -0.98), C("toes", 0, -1.3), C("toes", 1, -1.4),
     C("toes", 2, -1.3), C("toes", 3, -1.5)),
    poised=-0.9,
)
# As a bird does: it rolls onto its folded legs, and lifts itself straight up.
ON_TWO_LEGS = Route(
    "crouch",
    (
        *(posture._replace(time=posture.time + 0.7) for posture in _ON_ITS_SIDE),
        P(-1.7, (0, 62, 0), (0, -16, 0), -10, both((25, 125, 0)), both((0, 0, 0))),
        P(-1.05, (2, 10, 0), (0, -6, 0), -10, both((22, 135, 8)), both((0, 0, 0))),
        P(-0.5, (6, 0, 0), (0, 0, 0), -10, both((12, 100, 5)), both((0, 0, 0))),
        P(0.0, (3, 0, 0), (0, 0, 0), -5, both((4, 50, 2)), both((0, 0, 0))),
        _STANDING,
    ),
    (0, 1, 2, 3),
    (C("seat", 0, ALWAYS, -1.6), C("toes", 0, -1.2), C("toes", 1, -1.1), C("heel", 1, -0.5)),
    poised=-1.0,
)
# fmt: on
