"""Reads a Take for what the animator should know."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..behaviours import unfit_reflexes
from ..model.pops import joint_pops, leaps
from ..model.shot import Mode
from .holding import WARNINGS
from .outcome import CharacterResult
from .realism import weight_notes, weight_warnings
from .report import Finding, Report
from .story import NOTED, story_of

_INSIDE = 0.006  # of the character's size
_FLUNG = 0.05  # sizes by which a jump of the animation leaves a body behind
_UNFIT = 'The reflex {reflex} does not suit the body of "{name}", and stays off'
_OF_EVENTS = WARNINGS | {
    "hung": '"{name}" hangs in the air from frame {frame} to {last}.'
    " Give it a collider to stand on there, or turn on Reflexes and Knock-Down"
}


def summarise(outcomes: list[CharacterResult]) -> Report:
    rigs = [outcome for outcome in outcomes if not outcome.character.prop] or outcomes
    departures, contacts = [], []
    for outcome in rigs:
        distances = outcome.departures
        row, body = divmod(int(distances.argmax()), distances.shape[1])
        text = "Largest departure from the animation: {mm}, {who} at frame {frame}"
        departures.append(outcome.finding(text, row, body, distances.max()))
        contacts += [(outcome, contact) for contact in outcome.contacts()]
    deepest = first = None
    if contacts:
        outcome, contact = max(contacts, key=lambda pair: pair[1].depth)
        text = "Deepest penetration: {mm}, {who} in {other} at frame {frame}"
        deepest = outcome.about(contact, text)
        outcome, contact = min(contacts, key=lambda pair: pair[1].frame)
        first = outcome.about(contact, "First contact: {who} with {other} at frame {frame}")
    moments = (moment for outcome in rigs for moment in story_of(outcome))
    story = tuple(sorted(moments, key=lambda moment: moment.frame or 0))
    noted = (moment.finding() for moment in story if moment.kind in NOTED)
    return Report(
        max(departures, key=lambda finding: finding.value, default=None),
        deepest,
        first,
        tuple(warning for outcome in outcomes for warning in _warnings(outcome)),
        (*noted, *(note for each in outcomes for note in (*_unfit(each), *weight_notes(each)))),
        story=story,
    )


def _unfit(outcome: CharacterResult) -> Iterator[Finding]:
    for switch in unfit_reflexes(outcome.character):
        yield outcome.finding(_UNFIT, 0, 0, reflex=switch.replace("_", " ").title())


def _warnings(outcome: CharacterResult) -> Iterator[Finding]:
    for check in (_intrusions, _pops, _flings, weight_warnings):
        yield from check(outcome)
    for event in outcome.performance.events:
        if text := _OF_EVENTS.get(event.kind):
            last = outcome.frames[event.frame] + event.value - 1  # if its value counts frames
            more = {"other": f'"{event.other}"', "last": f"{last:.0f}"}
            yield outcome.finding(text, event.frame, event.body, event.value, **more)


def _intrusions(outcome: CharacterResult) -> Iterator[Finding]:
    """The worst case of each kind, for each thing that the character is in."""
    character, worst = outcome.character, {}
    for contact in sorted(outcome.performance.contacts, key=lambda contact: contact.depth):
        if contact.depth < _INSIDE * character.size:
            continue
        mode = character.controls.mode[max(contact.frame, 0), contact.body]
        if mode == Mode.KEYFRAMED and not character.prop:
            text = (
                "{who} is keyframed, so it goes {mm} into {other} at frame {frame}."
                " Set its mode to Muscle or Pinned to let it give way"
            )
        elif contact.frame >= 0 and character.controls.blend[contact.frame].min() < 1:
            text = (
                "{who} goes {mm} into {other} at frame {frame}, where Blend is under 1."
                " Move the animation clear of it, or key the Blend of the whole character"
            )
        elif contact.frame <= 0:
            text = (
                "{who} starts {mm} inside {other}, and is eased out."
                " Move them apart at frame {frame}"
            )
        else:
            continue
        worst[text, contact.other] = contact
    return (outcome.about(contact, text) for (text, _), contact in worst.items())


def _pops(outcome: CharacterResult) -> Iterator[Finding]:
    """Jumps in the animation, like a T-pose on the first frame of a capture."""
    character, level = outcome.character, outcome.character.level
    turns = joint_pops(character)
    rows = np.flatnonzero(turns.any(1)).tolist()
    keyed = joint_pops(replace(character, motion=level.motion)) if rows and level else turns
    for row in sorted(rows, key=lambda row: -turns[row].max())[:3]:
        text = (
            "{who} jumps by {degrees} degrees at frame {frame}, which can fling loose parts."
            " Mend the keys, or start the bake after it"
            if keyed[row].any()
            else "{who} jumps by {degrees} degrees at frame {frame} to get over the ground there."
            " Make that lower, or turn Terrain off"
        )
        degrees = f"{np.degrees(turns[row].max()):.0f}"
        yield outcome.finding(text, row + 1, int(turns[row].argmax()), degrees=degrees)


def _flings(outcome: CharacterResult) -> Iterator[Finding]:
    """The longest jump of the whole animation, among those that left the body behind."""
    character, departures = outcome.character, outcome.departures
    is_flung = np.abs(np.diff(departures, axis=0)).max(1) > _FLUNG * character.size
    is_flung &= departures[1:].max(1) > _FLUNG * character.size
    is_flung &= outcome.performance.follow[1:] == 1
    if (jumps := leaps(character) * is_flung).any():
        text = (
            "The animation of {who} jumps by {mm} at frame {frame}, which can fling it."
            " Let the clip carry on from where it ends, or bake it in parts"
        )
        yield outcome.finding(text, int(jumps.argmax()) + 1, 0, jumps.max())
