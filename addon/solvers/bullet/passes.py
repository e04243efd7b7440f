"""Lets the bodies of one character through another, as its Command says."""

from ...ragdoll.behaviours.let_through import may_pass
from ...ragdoll.model.command import Command
from ...ragdoll.model.shot import Shot
from .rigid_bodies import RigidBodies
from .touches import Meeting


class Passes:
    """Make it before the scene starts: a constraint for each pair that may have to pass."""

    def __init__(self, shot: Shot, rigids: list[RigidBodies]) -> None:
        self._cast, self._rigids = shot.characters, rigids
        self._numbers = {character.name: index for index, character in enumerate(self._cast)}
        self._switches = {
            (index, body, other): [
                rigids[index].add_pass(body, rigids[other], theirs)
                for theirs in range(len(self._cast[other].bodies))
            ]
            for index, character in enumerate(self._cast)
            for other, held in enumerate(self._cast)
            for body in sorted(may_pass(character, held))
        }
        self._passing = set(self._switches)

    def obey(self, commands: list[Command]) -> None:
        passing = {
            (index, body, other)
            for index, command in enumerate(commands)
            for other, bodies in command.passes
            for body in bodies
        }
        for key in sorted(passing ^ self._passing):
            for switch in self._switches[key]:
                switch.disable_collisions = key in passing
            self._rigids[key[0]].forget_contacts(key[1])
        self._passing = passing

    def is_felt(self, meeting: Meeting) -> bool:
        if meeting.is_scenery or not self._passing:
            return True
        own, other = meeting.character, self._numbers[meeting.other]
        body = self._cast[own].shapes[meeting.shape].body
        theirs = self._cast[other].shapes[meeting.their_shape].body
        return self._passing.isdisjoint([(own, body, other), (other, theirs, own)])
