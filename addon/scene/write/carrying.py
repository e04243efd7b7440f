"""What a simulated character or prop carries goes where the simulation takes it."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from bpy.types import Mesh, Object

from ... import settings
from ...ragdoll.maths.pose import Pose, compose, decompose
from ...ragdoll.maths.rotation import Array
from ..cast import bodies_of
from ..curves import animated_paths
from ..evaluate.recording import Recording
from ..typed import bones_of, present

Place = tuple[Object, str]  # an object, and one of its bones or ""

_TAKES = {  # whether a constraint passes on its target's place, and its rotation
    "CHILD_OF": (True, True),
    "COPY_TRANSFORMS": (True, True),
    "ARMATURE": (True, True),
    "COPY_LOCATION": (True, False),
    "COPY_ROTATION": (False, True),
}


@dataclass(frozen=True)
class _Tie:
    target: Place
    takes: tuple[bool, bool] = (True, True)
    shares: tuple[str, ...] = ()  # data paths of the factors of its influence


class Carriage:
    """The parents and constraints by which `riders` hang on `sources`, which are simulated.

    `flown` has the world matrices of the aircraft in their new flights, (frames, 4, 4).
    Props that are `held` have to be simulated with their holders. Only the `children` among the
    riders follow the object of an armature. Another may be what that character stands on.
    """

    def __init__(
        self,
        sources: Iterable[Object],
        riders: Iterable[Object],
        flown: Mapping[Object, Array],
        held: Collection[Object] = (),
        children: Collection[Object] = (),
    ) -> None:
        self._children = children
        self._sources, self._flown = set(sources), flown
        self._ties: dict[Place, list[_Tie]] = {}
        self.carriers: dict[Object, set[Object]] = {}
        self.paths: dict[Object, set[str]] = {}  # the objects and the properties to record
        for rider in riders:
            # A prop is free from the start, unless something keeps it to its animation.
            own = settings.of(rider)
            is_free = own.is_prop and (
                rider in held or not (rider.rigid_body or own.keeps_animation)
            )
            chain = set() if is_free else self._chain(_anchor(rider), rider)
            self.carriers[rider] = {p[0] for p in chain if self._is_simulated(p, rider)}
            for place in chain if self.carriers[rider] else ():
                shares = (path for tie in self._ties.get(place, ()) for path in tie.shares)
                self.paths.setdefault(place[0], set()).update(shares)

    def waves(self, sources: list[Object]) -> list[list[Object]]:
        """`sources` in groups, each source in a later group than its carriers."""
        waves, waiting = [], list(sources)
        while waiting:
            ready = [source for source in waiting if self._awaited(source).isdisjoint(waiting)]
            # Of those that carry each other in a ring, one has to start from its animation.
            waves.append(ready or [next(filter(self.carries_itself, waiting))])
            waiting = [source for source in waiting if source not in waves[-1]]
        return waves

    def carries_itself(self, source: Object) -> bool:
        reached: set[Object] = set()
        waiting = self._awaited(source)
        while waiting:
            reached |= waiting
            waiting = {each for obj in waiting for each in self._awaited(obj)} - reached
        return source in reached

    def move_of(self, rider: Object, animated: Recording, results: dict[Object, Array]) -> Array:
        """(frames, 4, 4): from where `rider` is animated to where it is carried, in scene units.

        `results` has the simulated world matrices of the carriers, as `simulated_matrices`.
        """
        still = np.tile(np.eye(4), (len(animated.frames), 1, 1))
        moves: dict[Place, Array] = {}

        def move(place: Place) -> Array:
            if place in moves:
                return moves[place]
            moves[place], obj = still, place[0]  # set early, to end a cycle of constraints
            row = obj.pose.bones.find(place[1]) if obj.pose and place[1] else -1
            own = animated.matrices[obj]
            own = own @ animated.poses[obj][:, row] if row >= 0 else own
            if not self._is_simulated(place, rider):
                for tie in self._ties[place]:
                    share = np.prod([animated.track(obj, path) for path in tie.shares], 0)
                    moves[place] = _mixed(own, moves[place], move(tie.target), tie.takes, share)
            elif obj in self._flown and not place[1]:
                moves[place] = self._flown[obj] @ np.linalg.pinv(own)
            elif obj in results:
                moves[place] = results[obj][:, row] @ np.linalg.pinv(own)
            return moves[place]

        return move(_anchor(rider)) if self.carriers[rider] else still

    def _awaited(self, source: Object) -> set[Object]:
        return (self.carriers[source] & self._sources) - {source}

    def _is_simulated(self, place: Place, rider: Object) -> bool:
        (obj, bone), is_child = place, rider in self._children
        if obj in self._flown and not bone:
            return True
        return obj in self._sources and obj != rider and bool(bone or not obj.pose or is_child)

    def _chain(self, start: Place, rider: Object) -> set[Place]:
        reached, waiting = set(), [start]
        while waiting:
            if (place := waiting.pop()) not in reached:
                reached.add(place)
                if not self._is_simulated(place, rider):
                    self._ties[place] = list(_ties(*place))
                    waiting += [tie.target for tie in self._ties[place]]
        return reached


def _anchor(obj: Object) -> Place:
    """The place that carries `obj`. A character goes where its topmost body does."""
    bodies = bodies_of(obj)
    return obj, min(bodies, key=lambda bone: len(bone.parent_recursive)).name if bodies else ""


def _ties(obj: Object, bone: str) -> Iterator[_Tie]:
    """The parent and the constraints of an object or a bone, in the order that they apply."""
    holder = bones_of(obj)[bone] if bone else obj
    if bone:
        yield _Tie((obj, holder.parent.name if holder.parent else ""))
    elif obj.parent and obj.parent_type in ("VERTEX", "VERTEX_3"):
        yield _Tie(_under_vertex(obj), (True, obj.parent_type == "VERTEX_3"))
    elif obj.parent:
        yield _Tie(_place(obj.parent, obj.parent_bone if obj.parent_type == "BONE" else ""))
    for constraint in holder.constraints:
        if constraint.type not in _TAKES or constraint.mute:
            continue
        for link in getattr(constraint, "targets", [constraint]):
            shares = [constraint.path_from_id("influence")]
            shares += [] if link == constraint else [link.path_from_id("weight")]
            off = [path for path in shares if not obj.path_resolve(path)]
            if link.target and (not off or animated_paths(obj).issuperset(off)):
                yield _Tie(_place(link.target, link.subtarget), _TAKES[constraint.type], (*shares,))


def _place(obj: Object, bone: str) -> Place:
    return obj, bone if obj.pose and bone in obj.pose.bones else ""


def _under_vertex(child: Object) -> Place:
    """The bone that moves most the vertex to which `child` is parented, or else the mesh."""
    mesh, index = present(child.parent), int(np.array(child.parent_vertices)[0])
    armature = mesh.find_armature()
    if armature and isinstance(mesh.data, Mesh) and index < len(mesh.data.vertices):
        for entry in sorted(mesh.data.vertices[index].groups, key=lambda entry: -entry.weight):
            if (name := mesh.vertex_groups[entry.group].name) in bones_of(armature):
                return armature, name
    return mesh, ""


def _mixed(own: Array, move: Array, other: Array, takes: tuple[bool, bool], share: Array) -> Array:
    """`move`, turned into `other` by `share` as seen at the matrices `own`."""
    if other is move or (all(takes) and np.all(share == 1)):
        return other
    (pose, scale), wanted = decompose(move @ own), decompose(other @ own)[0]
    wanted = pose.mix(wanted, np.broadcast_to(share, len(own)))
    position, rotation = (wanted if is_taken else pose for is_taken in takes)
    mixed = compose(Pose(position.position, rotation.rotation), scale)
    return np.asarray(mixed @ np.linalg.pinv(compose(pose, scale)) @ move)
