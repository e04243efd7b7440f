"""Finds the skirts, capes and hair of a character, and frees them to be pushed by its body.

Overlap in the animation is otherwise left alone, as the animator's. But nobody animates a skirt.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.cloth import Cloth
from ..model.joint_space import to_joints, to_world
from ..model.shot import Character, Mode
from .ragdoll import admitting
from .seams import lapped, sew
from .skeleton import nearest_above, sphere_points, spread

_DIRECTIONS = sphere_points(1500).astype(np.float32)
_WAYS_OUT = sphere_points(200)
_ROOM = 0.015  # sizes between the joint at the top of a chain and a body that pushes it
_UNPOSED = np.radians(15)  # from the rest pose: a joint that stays within it was not animated
_THIN = 0.4  # the most thickness of cloth: a share of a strand's length, or a sheet's width
_ENTERED = 0.01  # sizes by which the animation puts a body into cloth, beyond a graze
_SNUG = 0.02  # sizes of overlap at rest that are allowed, as a hull fills a curved panel
_ADJOINING = 0.02  # sizes between pieces of cloth
_LIGHT = 0.2  # share of its weight as flesh that cloth keeps. Less stretches Bullet's joints
_LOOKS = 24  # poses in which a body is looked for in the cloth
_SHIFTS = 4  # rounds in which a shape is moved off those that it lies on
# Degrees of bend, twist and side. A thigh lifts the top of a skirt beyond level.
_TOP, _BELOW = (140, 25, 140), (70, 20, 70)


@dataclass(frozen=True)
class ClothChoices:
    """What the animator has chosen for each body: arrays of (bodies,)."""

    always: Array
    never: Array
    links: Array  # from 0 to 1
    has_own_limits: Array
    has_own_mass: Array


def with_cloth(character: Character, choices: ClothChoices) -> Character:
    """`character`, with the cloth that the animator asks for or that its animation enters."""
    bodies, controls = character.bodies, character.controls
    may_move = (controls.mode != Mode.KEYFRAMED).all(0) & (bodies.parents >= 0)
    asked = may_move & (choices.always | (choices.links > 0))
    hanging = _hanging(character, may_move & ~choices.never)
    if not (asked | hanging).any():
        return character
    joints = to_joints(bodies, character.motion[:1])
    joints.rotation[0, 1:] = rot.IDENTITY
    rest = to_world(bodies, joints)[0]
    is_cloth, gaps = asked | hanging, _gaps(character, rest)
    pinching = _pinching(character, is_cloth)
    may_push = np.outer(is_cloth & ~choices.never, ~is_cloth) & character.self_collision
    may_push &= ~pinching & (gaps > -_SNUG * character.size)
    may_push[np.arange(1, len(bodies)), bodies.parents[1:]] = False
    # A skirt is cloth all round if a leg enters its front. Ears stay as they are.
    anchors = nearest_above(bodies.parents, ~is_cloth)
    wanted = asked | _entered(character, may_push & ~asked[:, None], np.minimum(gaps, 0))
    is_cloth &= np.isin(anchors, anchors[wanted])
    if not is_cloth.any():
        return character

    character = _lightened(character, is_cloth & ~choices.has_own_mass)
    seams = sew(character, rest, choices.links * may_move, gaps)
    character = lapped(character, rest, seams)
    character, pushed = _moved_clear(character, rest, may_push & is_cloth[:, None])
    is_adjoining = _gaps(character, rest) < _ADJOINING * character.size
    passing = is_cloth[:, None] & (pinching | (is_cloth & is_adjoining))
    character = _ridden_up(character, rest, pushed & ~is_cloth[bodies.parents, None])
    cloth = Cloth(is_cloth, pushed | pushed.T, passing | passing.T, seams)
    return _supple(replace(character, cloth=cloth), is_cloth & ~choices.has_own_limits)


def _hanging(character: Character, may_move: Array) -> Array:
    """(bodies,): the slender chains that are loose, not animated, and no part of the body."""
    bodies, controls = character.bodies, character.controls
    is_loose = (controls.looseness > 0) | ~np.isnan(controls.frequency) | (controls.strength < 1)
    found = may_move & is_loose.any(0)
    if found.any():
        turns = rot.to_vector(to_joints(bodies, character.motion).rotation)
        found &= rot.length(turns).max(0) < _UNPOSED
        found[list(character.aims)] = False
    if not found.any():
        return np.asarray(found)
    thin, wide, long = np.sort([shape.size for shape in character.shapes[: len(bodies)]]).T
    anatomy, carried = bodies.anatomy, bodies.carried()
    # Without limbs to go by, whatever hangs in front is taken for its neck.
    lines = [*(limb.bodies for limb in anatomy.limbs), anatomy.trunk]
    lines += [anatomy.neck] if anatomy.limbs else []
    for line in map(list, lines):
        found[line] &= (thin < _THIN * wide)[line].all()  # a cape can pass for a neck
    found &= ~(carried & ~found).any(1)
    is_slender = found & ((thin < _THIN * long) | found[bodies.parents])
    return np.asarray(found & (carried | carried.T)[:, is_slender].any(1))


def _pinching(character: Character, is_cloth: Array) -> Array:
    """(cloth, bodies): each skirt with the arms, which would pinch it against the thighs."""
    pairs = np.zeros((len(is_cloth),) * 2, bool)
    anatomy = character.bodies.anatomy
    if not (anatomy.arms and anatomy.legs):
        return pairs
    is_low = is_cloth & ~character.bodies.carried()[anatomy.chest]
    pairs[np.ix_(is_low, [body for arm in anatomy.arms for body in arm.bodies])] = True
    return pairs & ~is_cloth


def _supports(character: Character, world: Pose) -> Array:
    """(bodies, 2, directions): where each body's shape starts and ends along each direction."""
    found = []
    for shape in character.shapes[: len(world)]:
        points = (world[shape.body] @ shape.pose).apply(shape.points) - world.position[0]
        along = points.astype(np.float32) @ _DIRECTIONS.T
        found.append((along.min(0), along.max(0)))
    return np.array(found)


def _gaps(character: Character, world: Pose, which: Array | None = None) -> Array:
    """(bodies or `which`, bodies): the gaps between shapes, negative where they overlap."""
    supports = _supports(character, world)
    starts = supports[slice(None) if which is None else which, 0]
    return np.array([(start - supports[:, 1]).max(1) for start in starts])


def _entered(character: Character, pairs: Array, at_rest: Array) -> Array:
    """(bodies,): the cloth that the animation puts a body into, among the `pairs`."""
    motion, which, found = character.motion, pairs.any(1), np.zeros(len(pairs), bool)
    for frame in spread(len(motion), _LOOKS) if which.any() else ():
        depths = at_rest[which] - _gaps(character, motion[frame], which)
        found[which] |= (pairs[which] & (depths > _ENTERED * character.size)).any(1)
    return found


def _moved_clear(character: Character, rest: Pose, pairs: Array) -> tuple[Character, Array]:
    """Move the cloth's shapes clear of the body at `rest`. Also returns the `pairs` now clear."""
    shapes, pairs, room = list(character.shapes), pairs.copy(), 2 * character.skin
    supports = _supports(character, rest)
    for body in np.flatnonzero(pairs.any(1)).tolist():
        gaps, shift = supports[body, 0] - supports[pairs[body], 1], np.zeros(3)
        for _ in range(_SHIFTS):
            now = gaps + _DIRECTIONS @ shift
            worst = now[now.max(1).argmin()]
            shift += _DIRECTIONS[worst.argmax()] * max(room - worst.max(), 0)
        pairs[body, pairs[body]] = (gaps + _DIRECTIONS @ shift).max(1) > room / 2
        move = Pose(rot.rotate(rot.inverse(rest.rotation[body]), shift), rot.IDENTITY)
        shapes[body] = replace(shapes[body], pose=move @ shapes[body].pose)
    return replace(character, shapes=tuple(shapes)), pairs


def _ridden_up(character: Character, rest: Pose, pairs: Array) -> Character:
    """Lift the joint at the top of each chain out of the bodies that it has in `pairs`.

    A sitter's thighs reach the waistband, and no turn about a joint inside them would clear them.
    """
    animated, room = Pose.join([rest[None], character.motion]), _ROOM * character.size
    motion, carried = character.motion.copy(), character.bodies.carried()
    for top in np.flatnonzero(pairs.any(1)).tolist():
        joint = animated.position[:, top].copy()
        for body in np.flatnonzero(pairs[top]).tolist():
            shape = character.shapes[body]
            pose = animated[:, body] @ shape.pose
            gaps = pose.inverse().apply(joint) @ _WAYS_OUT.T - (shape.points @ _WAYS_OUT.T).max(0)
            gap = gaps.max(1, keepdims=True)
            out = rot.unit(np.exp((gaps - gap) / (0.1 * room)) @ _WAYS_OUT)
            joint += rot.rotate(pose.rotation, out * np.maximum(min(room, gap[0, 0]) - gap, 0))
        motion.position[:, carried[top]] += (joint - animated.position[:, top])[1:, None]
    return replace(character, motion=motion)


def _lightened(character: Character, which: Array) -> Character:
    """Lighten cloth, which as flesh would hold a leg back. The root takes the difference."""
    bodies, shares = character.bodies, np.where(which, _LIGHT, 1.0)
    shares[0] += bodies.masses @ (1 - shares) / bodies.masses[0]
    masses, inertias = bodies.masses * shares, bodies.inertias * shares[:, None, None]
    return replace(character, bodies=replace(bodies, masses=masses, inertias=inertias))


def _supple(character: Character, freed: Array) -> Character:
    """Widen the limits of the `freed` bodies: those that Set Up gives a chain would stop a leg."""
    bodies = character.bodies
    widest = np.radians(np.where(freed[bodies.parents, None], _BELOW, _TOP))
    limits = np.where(freed[:, None, None], widest[..., None] * [-1, 1], bodies.limits)
    bodies = replace(bodies, limits=limits, hinges=bodies.hinges & ~freed)
    return replace(character, bodies=admitting(bodies, character.motion))
