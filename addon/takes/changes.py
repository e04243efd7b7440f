"""What a variation does to the hits, blasts, strengths and reflexes of a scene."""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import cast as as_type

from bpy.types import FCurve, Object, Scene
from mathutils import Matrix, Quaternion, Vector

from .. import settings
from ..errors import SinewError
from ..scene import cast
from ..scene.curves import curves_of, value_at
from ..scene.evaluate.private_scene import evaluate, scene_for
from ..scene.read.blasts import blasts_in
from ..scene.read.character import body_move
from ..scene.timing import frame_range

# The most that an amount of 1 changes, either way.
_TURN, _TILT = math.radians(90), math.radians(45)
_ASIDE = 0.4  # lengths of the arrow, which is a quarter of the character: it spins the body
_ASTRAY = 0.25  # of a blast's radius, along the ground
_FACTOR = math.e  # on a speed, and on the exponent of a strength
# How far round its range each quantity goes from one take to the next. No fraction is near any of
# these, so however many takes there are, they are spread evenly and no two are alike.
_STRIDES = {
    "turn": (math.sqrt(5) - 1) / 2,
    "speed": math.sqrt(2),
    "aside": math.sqrt(3),
    "tilt": math.sqrt(7),
    "strength": math.sqrt(11),
}
NUDGE = "_sinew_nudge"  # marks a hit that stands in for chance, and may come from any side
_UP = Vector((0, 0, 1))


@dataclass(frozen=True)
class Variation:
    """One of a series. It needs none of the others, so any machine can bake it."""

    seed: int
    index: int
    amount: float
    sides: int = 0  # of the compass, or 0

    def draw(self, obj: Object, quantity: str) -> float:
        """From -amount to amount."""
        start = random.Random(f"{self.seed} {quantity} {obj.name}").random()
        return self.amount * (2 * ((start + self.index * _STRIDES[quantity]) % 1) - 1)

    def turn(self, obj: Object) -> float:
        if self.sides:
            return math.tau * self.index / self.sides
        if obj.get(NUDGE):
            return math.pi * replace(self, amount=1).draw(obj, "turn")
        return _TURN * self.draw(obj, "turn")


def hits_in(scene: Scene) -> list[Object]:
    frames = frame_range(scene)[:-1]
    return [hit for hit in cast.hits(scene) if settings.of(hit).hit.frame in frames]


def _blasts_in(scene: Scene) -> list[Object]:
    frames = frame_range(scene)[:-1]
    return [blast for blast in blasts_in(scene) if settings.of(blast).blast.frame in frames]


def has_blows(scene: Scene) -> bool:
    return bool(hits_in(scene) or _blasts_in(scene))


def require_something_to_vary(scene: Scene, compass: bool) -> None:
    strengths = (
        value
        for armature in cast.characters(scene)
        for path in _strength_paths(armature)
        for value in _values(armature, path)
    )
    can_differ = cast.acts(scene) or any(0 < value < 1 for value in strengths)
    if not has_blows(scene) and (compass or not can_differ):
        raise SinewError(
            f'Every take of "{scene.name}" would be the same. Add a hit within the frame range'
        )


def vary_shot(scene: Scene, hero: Object, variation: Variation) -> None:
    for hit in hits_in(scene):
        tilt, aside = _TILT * variation.draw(hit, "tilt"), _ASIDE * variation.draw(hit, "aside")
        change_hit(scene, hit, variation.turn(hit), _factor(variation, hit, "speed"), tilt, aside)
        _change(hit, "sinew.hit.weaken", _within_ends(_factor(variation, hit, "strength")))
    for blast in _blasts_in(scene):
        _vary_blast(scene, blast, hero, variation)
    for act in cast.acts(scene):
        _change(act, "sinew.act.amount", _within_ends(_factor(variation, act, "strength")))
        if settings.of(act).act.kind == "FALL":
            _move(act, Matrix.Identity(3), Vector(), Quaternion(_UP, variation.turn(act)))
    for armature in cast.characters(scene):
        for path in _strength_paths(armature):
            _change(armature, path, _within_ends(_factor(variation, armature, "strength")))
        _change(armature, "sinew.clumsiness", _within_ends(_factor(variation, armature, "speed")))
        if variation.amount:
            own = settings.of(armature)
            dice = random.Random(f"{own.seed} {variation.seed} {variation.index}")
            own.seed = dice.getrandbits(30)


def change_hit(
    scene: Scene, hit: Object, turn: float, factor: float, tilt: float = 0.0, aside: float = 0.0
) -> None:
    """Swing the arrow round what it strikes, move it `aside`, and multiply its speed."""
    own = settings.of(hit).hit
    with scene_for(scene, [hit, own.character]) as stage:
        graph = evaluate(stage, own.frame)
        posed, struck = hit.evaluated_get(graph), own.character.evaluated_get(graph)
        world, space = posed.matrix_world.copy(), _parent_space(posed)
        along = (world.to_3x3() @ _UP).normalized()
        pivot = world.translation.copy()  # with no bone named, its place picks the body
        if bone := struck.pose.bones.get(own.bone):
            shown = Matrix(body_move(hit).matrix().tolist()) @ struck.matrix_world
            pivot += along * along.dot(shown @ bone.center - pivot)
    across = (
        Vector((along.y, -along.x, 0)).normalized() if along.xy.length > 1e-3 else Vector((1, 0, 0))
    )
    rotation = Quaternion(_UP, turn) @ Quaternion(across, tilt)
    shift = across * aside * hit.empty_display_size
    place = pivot + rotation @ (world.translation + shift - pivot)
    _move(hit, space, place - world.translation, rotation)
    _change(hit, "sinew.hit.speed", lambda speed: speed * factor)


def _vary_blast(scene: Scene, blast: Object, hero: Object, variation: Variation) -> None:
    """Round the compass, it circles `hero`."""
    own = settings.of(blast).blast
    with scene_for(scene, [blast, hero]) as stage:
        graph = evaluate(stage, own.frame)
        posed, body = blast.evaluated_get(graph), hero.evaluated_get(graph)
        world, space = posed.matrix_world.copy(), _parent_space(posed)
        assert body.pose
        joints = [bone.head for bone in body.pose.bones if settings.of(bone).is_body]
        middle = body.matrix_world @ (sum(joints, Vector()) / max(len(joints), 1))
    astray = Vector((variation.draw(blast, "turn"), variation.draw(blast, "aside"), 0))
    place = world.translation + astray * _ASTRAY * own.radius * world.median_scale
    if variation.sides:
        place = middle + Quaternion(_UP, variation.turn(blast)) @ (place - middle)
    _move(blast, space, place - world.translation, Quaternion())
    own.speed *= _factor(variation, blast, "speed")


def _parent_space(posed: Object) -> Matrix:
    return (posed.matrix_world @ posed.matrix_basis.inverted_safe()).to_3x3()


def _move(obj: Object, space: Matrix, shift: Vector, rotation: Quaternion) -> None:
    """By its delta transforms, which also move an object that has keys. Both are in the world."""
    obj.delta_location += space.inverted_safe() @ shift
    local = (space.inverted_safe() @ rotation.to_matrix() @ space).to_quaternion()
    if obj.rotation_mode == "AXIS_ANGLE":  # it has no delta
        obj.rotation_mode = "QUATERNION"
    if obj.rotation_mode == "QUATERNION":
        obj.delta_rotation_quaternion = local @ obj.delta_rotation_quaternion
    else:
        obj.delta_rotation_euler.rotate(local)


def _factor(variation: Variation, obj: Object, quantity: str) -> float:
    return float(_FACTOR ** variation.draw(obj, quantity))


def _within_ends(exponent: float) -> Callable[[float], float]:
    """What is limp stays limp, and what is at full strength stays exact."""
    return lambda value: value**exponent if 0 < value < 1 else value


def _strength_paths(armature: Object) -> Iterator[str]:
    yield "sinew.strength"
    for bone in armature.pose.bones if armature.pose else ():
        if settings.of(bone).is_body:
            yield f"{bone.path_from_id()}.sinew.strength"


def _curve(owner: Object, path: str) -> FCurve | None:
    return next((curve for curve in curves_of(owner) if curve.data_path == path), None)


def _values(owner: Object, path: str) -> list[float]:
    curve = _curve(owner, path)
    return (
        [key.co.y for key in curve.keyframe_points]
        if curve
        else [as_type(float, value_at(owner, path))]
    )


def _change(owner: Object, path: str, change: Callable[[float], float]) -> None:
    """The setting, and each of its keys."""
    group, _, name = path.rpartition(".")
    before = as_type(float, value_at(owner, path))
    if (value := change(before)) != before:
        setattr(owner.path_resolve(group), name, value)
    if curve := _curve(owner, path):
        for key in curve.keyframe_points:
            rise = change(key.co.y) - key.co.y
            for point in (key.co, key.handle_left, key.handle_right):
                point.y += rise
        curve.update()
        assert curve.id_data
        curve.id_data.update_tag()
