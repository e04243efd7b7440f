"""A character's behaviours with no solver: its bodies simply are where they were told to be."""

from dataclasses import replace

import bpy
import numpy as np

from sinew.addon.progress import finish
from sinew.addon.ragdoll.behaviours import BEHAVIOURS
from sinew.addon.ragdoll.control.controller import Controller
from sinew.addon.ragdoll.control.senses import Surroundings
from sinew.addon.ragdoll.model.joint_space import to_world
from sinew.addon.ragdoll.model.take import Contact, Sensed
from sinew.addon.scene.read.reading import read_shot


def shot_of_scene():
    return finish(read_shot(bpy.context.scene, np.inf)).shot


class Rehearsal:
    def __init__(self, shot=None):
        self.shot = shot or shot_of_scene()
        self.character, self.frame, self.commands = self.shot.characters[0], 0, []
        self.anatomy = self.character.bodies.anatomy
        self.controller = Controller(self.character, Surroundings(self.shot), 2, BEHAVIOURS)

    def body(self, name):
        return self.character.bodies.names.index(name)

    def touch(self, bone, other, normal, impulse=0.0, at=None):
        """Feel a contact on the present frame."""
        body, normal = self.body(bone), np.array(normal, float)
        point = self.pose.position[body] if at is None else np.array(at, float)
        contact = Contact(self.frame, body, other, point, normal, 0.0, impulse * normal)
        memory = self.controller.memory
        self.controller.memory = replace(memory, contacts=(*memory.contacts, contact))
        return self

    def displace(self, bones, by):
        """Find those bodies somewhere else on the present frame."""
        self.pose.position[[self.body(bone) for bone in bones]] += by
        return self

    def play(self, frames=1):
        """Returns the last Command."""
        bodies = self.character.bodies
        for _ in range(frames):
            self.commands.append(command := self.controller.command(self.frame))
            pose = to_world(bodies, command.target[-1:, : len(bodies)])[0]
            self.frame += 1
            self.controller.record(self.frame, Sensed(pose, (), np.zeros(len(bodies))))
        return command

    @property
    def motion(self):
        return self.controller.performance().motion[: self.frame + 1]

    @property
    def pose(self):
        return self.motion[self.frame]

    def departure(self, bone):
        """(3,): from its animation, now."""
        body = self.body(bone)
        return self.pose.position[body] - self.character.motion.position[self.frame, body]

    @property
    def awake(self):
        return {kind.__name__ for kind in self.controller.memory.states}

    @property
    def is_idle(self):
        return self.controller.is_idle(self.frame)

    @property
    def events(self):
        return [event.kind for event in self.controller.performance().events]
