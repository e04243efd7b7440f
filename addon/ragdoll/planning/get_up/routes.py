"""The ways in which people get up. Four are measured on captures; the kneel is not.

People come up bent over their feet, and straighten last. `postures` explains the numbers.
"""

import numpy as np

from .postures import Contact, Posture, Route, Three

P, C = Posture, Contact
ALWAYS = -99.0  # the start of a contact that was there before the route began


def both(angles: Three) -> tuple[Three, Three]:
    return angles, angles


def _then(start: Route, finish: Route) -> Route:
    """Joins two routes on all fours, where `start` is at 0. Hands and knees stay down between."""
    start = start.earlier(-finish.postures[0].time)
    since = {contact[:2]: contact.start for contact in start.contacts if np.isinf(contact.end)}
    kept = (c._replace(start=since[c[:2]]) if c.start == ALWAYS else c for c in finish.contacts)
    return finish._replace(
        postures=start.postures + finish.postures,
        entries=(*start.entries, *(len(start.postures) + entry for entry in finish.entries)),
        contacts=(*(contact for contact in start.contacts if np.isfinite(contact.end)), *kept),
        detour=start.detour,
    )


# fmt: off
_UPRIGHT = (
    P(0.28, (12, 0, 0), (14, 0, 0), -12, ((28, 58, 3), (34, 40, 4)), ((12, 28, 14), (16, 32, 14))),
    P(0.65, (4, 0, 0), (3, 0, 0), 0, both((12, 20, 4)), both((0, 20, 12))),
)
_PRONE = P(-1.05, (90, 0, 0), (-6, 0, 0), -20, both((6, 24, 3)), both((-15, 125, 35)), 1)
_SUPINE = P(-3.0, (-92, 6, 0), (14, 4, 0), 15, ((30, 62, 8), (45, 85, 4)),
            ((10, 50, 35), (35, 75, 10)))
_CURLED = P(-2.45, (-78, 20, 0), (42, 6, 0), 20, ((45, 75, 12), (68, 112, 14)),
            ((-30, 75, 22), (60, 35, 12)))

# Onto all fours.
_PUSH_UP = Route(
    "push-up",
    (_PRONE, P(-0.5, (70, 0, 0), (-4, 0, 0), -20, both((24, 60, 3)), both((45, 55, 20)), 1)),
    (0, 1),
    # The chest's outlasts the first posture, or it would be dropped as over before the start.
    (C("chest", 0, ALWAYS, -1.03), C("seat", 0, ALWAYS, -1.03), C("knee", 0, -0.95),
     C("knee", 1, -0.95), C("hand", 2, -1.0), C("hand", 3, -1.0)),
)
_ROLL = Route(
    "roll",
    (
        P(-1.9, (90, 165, 0), (10, -12, 0), 15, ((35, 70, 5), (55, 100, 0)),
          ((25, 70, 35), (50, 90, 5))),
        P(-1.3, (90, 98, 0), (14, -18, 6), 10, ((62, 95, 0), (68, 92, -6)),
          ((50, 85, 15), (62, 70, -10))),
        P(-0.7, (88, 72, 14), (12, -38, 16), -5, ((74, 105, 0), (72, 100, 0)),
          ((55, 50, 35), (72, 40, -8)), 1),
    ),
    (0, 1, 2),
    (C("seat", 0, ALWAYS, -1.0), C("knee", 0, -1.0), C("knee", 1, -0.05),
     C("hand", 2, -0.7), C("hand", 3, -0.6)),
    detour=1,
)
_TURN_OVER = _ROLL._replace(
    postures=(
        P(-1.9, (90, 180, 100), (55, 0, 0), 20, both((100, 30, 8)), both((50, 30, 20))),
        P(-1.3, (90, 165, 65), (20, -10, 0), 10, ((75, 70, 8), (80, 80, 0)),
          ((-10, 25, 30), (45, 50, 5))),
        _ROLL.postures[2],
    ),
    entries=(0, 1),
)

# From all fours.
_SCRAMBLE = Route(
    "scramble",
    (
        P(-1.85, (72, 0, 0), (14, 0, 0), -25, both((78, 102, 3)), both((84, 20, 12)), 1),
        P(-1.4, (58, 16, 0), (28, -6, 0), -28, ((58, 100, 12), (112, 138, 22)),
          ((90, 12, 14), (80, 30, 24)), 0.7),
        P(-0.95, (38, 10, 0), (48, 4, 0), -30, ((36, 88, 8), (117, 118, 14)),
          ((88, 12, 18), (65, 30, 32)), 0.3),
        P(-0.45, (40, 4, 0), (36, 0, 0), -28, ((30, 66, 4), (106, 100, 6)),
          ((80, 18, 20), (45, 30, 30))),
        P(-0.05, (28, 0, 0), (26, 0, 0), -22, ((22, 66, 4), (72, 70, 4)),
          ((52, 32, 18), (15, 30, 20))),
        *_UPRIGHT,
    ),
    (0, 2),
    (C("hand", 2, ALWAYS, -1.05), C("hand", 3, ALWAYS, -1.55), C("knee", 0, ALWAYS, -0.95),
     C("knee", 1, ALWAYS, -1.8), C("toes", 0, -1.75), C("toes", 1, -1.0), C("heel", 1, -1.0)),
    (C("toes", 1, -1.75, -1.0),),
    haste=1,
)
_BEAR = Route(  # hips bend too little to bring the feet to the hands, so the hands walk back
    "bear",
    (
        P(-2.45, (74, 0, 0), (12, 0, 0), -25, both((88, 112, 3)), both((86, 20, 12)), 1),
        P(-2.05, (80, 0, 0), (24, 0, 0), -20, both((104, 105, 8)), both((112, 12, 14)), 0.8),
        P(-1.6, (66, 0, 0), (44, 0, 0), -20, both((116, 112, 12)),
          ((120, 12, 12), (95, 20, 10)), 0.4),
        P(-1.05, (52, 0, 0), (58, 0, 0), -25, both((117, 116, 12)),
          ((90, 12, 10), (108, 14, 10)), 0.1),
        P(-0.4, (44, 0, 0), (44, 0, 0), -28, both((99, 90, 8)), ((84, 20, 16), (90, 26, 14))),
        P(0.0, (28, 0, 0), (30, 0, 0), -22, ((56, 62, 5), (60, 56, 5)), both((55, 22, 14))),
        *_UPRIGHT,
    ),
    (0, 1, 3),
    (C("hand", 2, ALWAYS, -1.6), C("hand", 3, ALWAYS, -2.1), C("hand", 3, -1.65, -1.25),
     C("hand", 2, -1.15, -0.9), C("knee", 0, ALWAYS, -2.35), C("knee", 1, ALWAYS, -2.35),
     C("toes", 0, -2.4), C("toes", 1, -2.4), C("heel", 1, -0.5)),
    (C("hand", 3, -2.1, -1.65), C("hand", 2, -1.6, -1.15)),
    poised=-1.9,
)
_KNEEL = Route(
    "kneel",
    (
        P(-2.5, (74, 0, 0), (12, 0, 0), -25, both((88, 112, 3)), both((86, 20, 12)), 1),
        P(-1.95, (56, 16, 0), (28, -4, 0), -25, ((62, 110, 12), (110, 138, 22)),
          ((88, 12, 14), (70, 40, 26)), 0.7),
        P(-1.45, (36, 10, 0), (48, 6, 0), -25, ((38, 100, 8), (117, 116, 14)),
          ((86, 12, 18), (35, 75, 35)), 0.3, 0.6),
        P(-0.95, (28, 0, 0), (38, 0, 0), -22, ((22, 98, 2), (114, 110, 8)),
          ((58, 35, 10), (38, 55, 30)), 0, 1),
        P(-0.5, (36, 0, 0), (32, 0, 0), -25, ((28, 84, 2), (110, 110, 8)),
          ((52, 35, 12), (10, 75, 35)), 0, 1),
        P(-0.1, (32, 0, 0), (26, 0, 0), -20, ((18, 58, 2), (80, 80, 5)),
          ((42, 35, 12), (5, 60, 22)), 0, 0.7),
        *_UPRIGHT,
    ),
    (0, 2, 3),
    (C("hand", 2, ALWAYS, -1.5), C("hand", 3, ALWAYS, -2.15), C("knee", 0, ALWAYS, -0.75),
     C("knee", 1, ALWAYS, -2.4), C("toes", 0, -2.3), C("toes", 1, -1.5), C("heel", 1, -1.5)),
    (C("toes", 1, -2.35, -1.5),),
    poised=-1.9,
    haste=-1,
)

# Without turning onto the face.
_SIT_UP = Route(
    "sit-up",
    (
        _SUPINE,
        _CURLED,
        P(-1.85, (-48, 18, 0), (52, 4, 0), 5, ((90, 112, 18), (106, 130, 14)),
          ((-15, 28, 25), (80, 30, 12)), 0.6),
        P(-1.35, (-34, 16, 0), (60, 8, 0), -5, ((108, 138, 12), (116, 136, 16)),
          ((5, 15, 25), (95, 20, 15)), 0.6, turn=(0, -8)),
        P(-0.85, (-4, 12, 0), (56, 10, 0), -18, ((104, 138, 6), (112, 134, 14)),
          ((35, 15, 35), (100, 22, 20)), turn=(0, -10)),
        P(-0.4, (20, 2, 0), (38, 6, 0), -25, ((90, 112, 5), (100, 108, 10)),
          ((50, 25, 28), (72, 40, 24)), turn=(0, -5)),
        P(0.0, (20, 0, 0), (24, 2, 0), -18, ((52, 72, 4), (60, 68, 6)),
          ((25, 35, 20), (32, 40, 16))),
        *_UPRIGHT,
    ),
    (0, 1, 2, 3, 4),
    (C("seat", 0, ALWAYS, -2.4), C("sitting", 0, -2.4, -1.45), C("hand", 2, -2.0, -1.0),
     C("toes", 1, -1.75), C("heel", 1, -1.85), C("toes", 0, -1.35)),
    (C("toes", 1, -2.6, -1.85), C("toes", 0, -2.2, -1.35)),
    poised=-1.4,
    haste=0.5,
)
_FROM_A_SLUMP = _SIT_UP._replace(
    postures=(
        P(-2.5, (-32, 4, 0), (58, 0, 0), 15, ((62, 30, 10), (70, 45, 10)),
          ((15, 30, 30), (55, 40, 15))),
        *_SIT_UP.postures[2:],
    ),
    entries=(0,),
)
_SIDE = Route(
    "side",
    (
        P(-3.55, (-90, 0, 0), (14, 0, 0), 15, ((35, 70, 8), (50, 95, 0)),
          ((20, 60, 35), (45, 85, 5)), turn=(72, 72)),
        P(-2.95, (-14, 86, 0), (32, -4, 0), 10, ((66, 105, 0), (58, 92, -8)),
          ((45, 95, 15), (62, 70, -15))),
        P(-2.35, (-16, 68, 0), (42, -18, 0), 5, ((88, 122, -4), (74, 112, 5)),
          ((25, 70, 45), (72, 35, -15)), 1),
        P(-1.75, (-24, 46, 0), (60, -10, 0), -5, ((102, 134, -6), (100, 128, 26)),
          ((38, 20, 38), (82, 25, -10)), 1),
        P(-1.15, (6, 28, 0), (56, 8, 0), -15, ((88, 138, 0), (112, 134, 26)),
          ((62, 10, 42), (90, 35, 15)), 0.6),
        P(-0.55, (22, 14, 0), (42, 16, 0), -22, ((76, 122, 4), (94, 114, 10)),
          ((75, 12, 55), (35, 22, 40))),
        P(-0.05, (18, 6, 0), (32, 12, 0), -18, ((48, 78, 6), (60, 72, 6)),
          ((48, 22, 35), (10, 25, 22))),
        *_UPRIGHT,
    ),
    (0, 1, 2, 3, 4),
    (C("seat", 0, ALWAYS, -1.75), C("hand", 2, -2.2, -1.05), C("hand", 3, -2.4, -1.85),
     C("knee", 0, -2.0, -1.1), C("toes", 1, -1.3), C("heel", 1, -1.15), C("toes", 0, -1.2)),
    (C("toes", 1, -2.0, -1.3),),
    detour=0.2,
)
FROM_THE_FLOOR = (
    _SIT_UP,
    _FROM_A_SLUMP,
    _SIDE,
    *(_then(a, b) for a in (_PUSH_UP, _ROLL, _TURN_OVER) for b in (_SCRAMBLE, _BEAR, _KNEEL)),
)

# From furniture. It slides to the edge between the last posture with no `out`, and the next.
OVER_THE_EDGE = Route(
    "over-the-edge",
    (
        _SUPINE._replace(time=-3.2),
        _CURLED._replace(time=-2.65, legs=((35, 55, 8), (50, 75, 10))),
        P(-2.0, (-38, 4, 0), (36, 0, 0), 8, ((76, 52, 8), (80, 62, 8)), both((-28, 14, 20)), 0.8),
        P(-1.2, (-16, 0, 0), (24, 0, 0), 8, ((74, 80, 8), (76, 70, 8)), both((-14, 16, 20)), 0.8,
          out=-0.07),
        P(-0.55, (8, 0, 0), (24, 0, 0), -5, both((72, 74, 7)), both((0, 22, 20)), 0.5, out=-0.01),
        P(0.0, (20, 0, 0), (18, 0, 0), -15, both((54, 54, 5)), both((22, 30, 16)), out=0.12),
        *(posture._replace(out=0.17) for posture in _UPRIGHT),
    ),
    (0, 1, 2, 3, 4),
    (C("seat", 0, ALWAYS, -2.0, True), C("sitting", 0, -2.0, -0.55, True),
     C("hand", 2, -2.1, -1.75, True), C("hand", 3, -2.0, -1.75, True),
     C("hand", 2, -1.2, -0.6, True), C("hand", 3, -1.15, -0.7, True),
     C("toes", 0, -0.55), C("toes", 1, -0.6), C("heel", 1, -0.15)),
    poised=-0.8,
)
LEGS_HANGING = OVER_THE_EDGE._replace(
    postures=(
        P(-2.5, (-90, 4, 0), (12, 4, 0), 15, both((4, 80, 6)), both((5, 60, 30)), out=-0.07),
        P(-1.9, (-62, 10, 0), (42, 4, 0), 18, both((26, 82, 8)), ((-35, 70, 22), (10, 40, 20)),
          out=-0.07),
        *OVER_THE_EDGE.postures[3:],
    ),
    entries=(0, 1),
    contacts=tuple(c for c in OVER_THE_EDGE.contacts if c.part != "hand" or c.start > -2),
)
OFF_THE_BELLY = Route(
    "off-the-belly",
    (
        _PRONE._replace(time=-2.75),
        P(-2.3, (88, 0, 0), (-14, 0, 0), -15, ((6, 30, 4), (8, 18, 6)), both((0, 115, 30)), 1),
        P(-1.45, (76, 0, 0), (6, 0, 0), -20, ((72, 42, 5), (78, 48, 5)), both((10, 115, 30)), 1,
          out=0.08),
        P(-0.75, (50, 0, 0), (14, 0, 0), -20, ((62, 44, 5), (74, 50, 5)), both((52, 25, 16)), 1,
          out=0.15),
        P(-0.15, (28, 0, 0), (18, 0, 0), -18, ((42, 46, 4), (52, 44, 4)), both((42, 25, 14)), 0.3,
          out=0.19),
        *(posture._replace(out=0.2) for posture in _UPRIGHT),
    ),
    (0, 2, 3),
    (C("chest", 0, ALWAYS, -1.43, True), C("hand", 2, -1.4, -0.6, True),
     C("hand", 3, -1.4, -0.7, True), C("toes", 0, -1.3), C("toes", 1, -1.35), C("heel", 1, -0.5)),
    poised=-1.2,
)
# fmt: on
