"""Keeps the character down for as long as an act needs, whatever Stay Down says."""

import numpy as np

from ...control.behaviour import FALLING, Behaviour, Needs, Stage
from ...control.intent import Intent
from ...control.phase import LIMP
from ...control.requests import Requests
from ...control.senses import Senses
from ...model.acts import Act
from ...model.shot import DOWN, Character

KEELING = 0.72  # the share of a Collapse after which the character keels over


def is_conscious(character: Character, frame: int) -> bool:
    is_out = any(_is_out(act, character, frame) for act in character.acts)
    return bool(character.directions.strength[frame] > DOWN and not is_out)


def _is_out(act: Act, character: Character, frame: int) -> bool:
    """Whether `act` is a faint, death or collapse that has begun, with no Get Up Now since."""
    if act.kind == "COLLAPSE":
        start = act.frame + round(KEELING * act.frames)
    elif act.kind == "FALL" and act.manner != "TRIPPED" and act.is_on(frame):
        start = act.frame
    else:
        return False
    calls = np.diff(character.reflexes.get_up_now[start : frame + 1].astype(float))
    return bool(frame >= start and act.amount(start) and not (calls > 0).any())


class StayDown(Behaviour[None]):
    stage = Stage.STRENGTH

    @classmethod
    def suits(cls, character: Character) -> bool:
        return any(act.kind in ("FALL", "COLLAPSE", "WRITHE", "GUARD") for act in character.acts)

    @classmethod
    def needs(cls, character: Character) -> Needs:
        return FALLING

    def wakes(self, senses: Senses) -> bool:
        return any(_is_out(act, self.character, senses.frame) for act in self.character.acts)

    def step(self, state: None, senses: Senses, intent: Intent, ask: Requests) -> None:
        kinds = {act.kind for act in self.character.acts if act.amount(senses.frame)}
        if self.wakes(senses) or (intent.phase in LIMP and kinds & {"WRITHE", "GUARD"}):
            ask.strength = 0.0
