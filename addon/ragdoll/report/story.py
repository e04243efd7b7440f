"""What happened to a character, in order of time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..fitting.stances import runs
from ..model.take import Event
from .outcome import CharacterResult
from .report import Moment

# In the order in which those of one frame are told.
_CAPTIONS = {
    "hit": "Hit",
    "thrown": 'Caught by the blast "{other}"',
    "touched": 'First touches "{other}"',
    "took_hold": 'Takes hold ("{other}")',
    "let_go": 'Lets go ("{other}")',
    "broke": 'The hold "{other}" breaks',
    "tripped": 'Trips on "{other}"',
    "halted": 'Stops in front of "{other}"',
    "veered": 'Turns aside along "{other}"',
    "went_on": "Goes on",
    "stepped": "Staggers {value:.0f} steps",
    "rocked": "Nearly knocked down, at {value:.0%} of what it can take",
    "spared": "Stays up only because Knock-Down is off",
    "knocked_down": "Knocked down",
    "limp": "Goes limp",
    "dropped": 'The hold "{other}" is dropped',
    "unsuited": "Finds no ground to get up from, and blends",
    "got_up": "Up again",
    "cannot_loop": "Cannot loop, since it falls or is pushed off its mark, and plays once",
    "landed": "Blends back to its animation, which goes on after the bake",
}
_ONE_STEP, _FLOORED_BY = "Staggers a step", 'Knocked down by "{other}"'
_OF_A_BODY = {"hit", "touched", "took_hold", "let_go", "tripped"}
# `Report.notes` lists these as well: what a character did by itself.
NOTED = {"knocked_down", "stepped", "tripped", "halted", "went_on", "veered", "broke", "dropped"}
NOTED |= {"unsuited", "landed", "cannot_loop"}
_ONE_BLOW = 15  # frames within which close calls are the same one, or part of a fall
_CLOSE_CALLS = ("rocked", "spared")


def story_of(outcome: CharacterResult) -> Iterator[Moment]:
    own = [event for event in outcome.performance.events if event.kind in _CAPTIONS]
    events = [
        *(event for event in own if event.kind not in ("touched", "stepped", *_CLOSE_CALLS)),
        *(Event(hit.frame, "hit", hit.body) for hit in outcome.character.hits),
        *_touches(outcome, own),
        *_staggers(own),
        *_close_calls(own),
        *(() if outcome.character.prop else _limp_spells(outcome)),
    ]
    for event in sorted(events, key=lambda event: (event.frame, list(_CAPTIONS).index(event.kind))):
        yield _moment(outcome, event)


def _moment(outcome: CharacterResult, event: Event) -> Moment:
    caption = _template(event).format(**vars(event))
    name, frame = outcome.character.name, outcome.frames[event.frame]
    bone = outcome.character.bodies.names[event.body]
    who = f'"{bone}" of "{name}"' if event.kind in _OF_A_BODY else f'"{name}"'
    text = f"{caption}: {who} at frame {frame}"
    return Moment(text, name, bone, frame, kind=event.kind, caption=caption)


def _template(event: Event) -> str:
    if event.kind == "stepped" and event.value == 1:
        return _ONE_STEP
    return _FLOORED_BY if event.kind == "knocked_down" and event.other else _CAPTIONS[event.kind]


def _touches(outcome: CharacterResult, events: Sequence[Event]) -> list[Event]:
    """The first touch of each thing, unless another event names that thing."""
    named = {event.other for event in events if event.kind != "touched"}
    touches = [Event(c.frame, "touched", c.body, c.other) for c in outcome.contacts()]
    touches += [event for event in events if event.kind == "touched"]
    latest_first = sorted(touches, key=lambda touch: touch.frame)[::-1]
    return list({touch.other: touch for touch in latest_first if touch.other not in named}.values())


def _staggers(events: Sequence[Event]) -> list[Event]:
    """An event for each push, valued at its steps. A step's value is the time since the push."""
    falls = {event.frame for event in events if event.kind == "knocked_down"}
    staggers: list[list[Event]] = []
    for step in (e for e in events if e.kind == "stepped" and not falls & {e.frame, e.frame + 1}):
        if staggers and step.value >= staggers[-1][-1].value:
            staggers[-1].append(step)
        else:
            staggers.append([step])
    return [replace(steps[0], value=len(steps)) for steps in staggers]


def _close_calls(events: Sequence[Event]) -> Iterator[Event]:
    """The nearest moment of each blow that did not end in a fall."""
    blows: list[list[Event]] = []
    for event in (event for event in events if event.kind in (*_CLOSE_CALLS, "knocked_down")):
        if blows and event.frame - blows[-1][-1].frame <= _ONE_BLOW:
            blows[-1].append(event)
        else:
            blows.append([event])
    for blow in blows:
        if all(event.kind in _CLOSE_CALLS for event in blow):
            yield max(blow, key=lambda event: (event.kind == "spared", event.value))


def _limp_spells(outcome: CharacterResult) -> Iterator[Event]:
    """When it goes limp or is up again, if no behaviour told: Strength was keyed, or it blended."""
    follow, events = outcome.performance.follow, outcome.performance.events
    spells = [spell for spell in runs(follow < 1) if not follow[spell.start]]
    for spell, after in zip(spells, [*(s.start for s in spells[1:]), len(follow)], strict=False):
        start = max(spell.start - 1, 0)
        kinds = {event.kind for event in events if start <= event.frame < after - 1}
        if "knocked_down" not in kinds:
            yield Event(start, "limp")
        if spell.stop < len(follow) and "rising" not in kinds:
            yield Event(spell.stop, "got_up")
