"""Words for what a character did by itself."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..model.take import Event

_TEXTS = {
    "knocked_down": "Knocked down: {who} at frame {frame}",
    "stepped": "Staggers: {who} at frame {frame}, steps: {count}",
    "tripped": "Trips: {who} on {other} at frame {frame}",
    "halted": "Stops: {who} in front of {other} at frame {frame}",
    "went_on": "Goes on: {who} at frame {frame}",
    "veered": "Turns aside: {who} along {other} at frame {frame}",
    "got_up": "Up again: {who} at frame {frame}",
    "unsuited": "Finds no ground to get up from, and blends: {who} at frame {frame}",
    "landed": "Blends back to its animation, which goes on after the bake: {who} at frame {frame}",
}
UNFIT = "The reflex {reflex} does not suit the body of {who}, and stays off"
REFLEXES = {
    "balance": "Balance",
    "flinch": "Flinch",
    "trip": "Trip",
    "halt": "Halt",
    "brace": "Brace",
    "terrain": "Terrain",
    "get_up": "Get Up",
}


def told(events: Sequence[Event]) -> Iterator[tuple[str, Event]]:
    """Each text with its event, in order. A stagger is one event, whose value counts the steps."""
    runs: list[list[Event]] = []
    falls = {event.frame for event in events if event.kind == "knocked_down"}
    events = [e for e in events if e.kind != "stepped" or not falls & {e.frame, e.frame + 1}]
    for event in (event for event in events if event.kind in _TEXTS):
        last = runs[-1][-1] if runs else None
        # A step's value is the time since the push.
        if last and last.kind == event.kind == "stepped" and event.value >= last.value:
            runs[-1].append(event)
        else:
            runs.append([event])
    return ((_TEXTS[run[0].kind], replace(run[0], value=len(run))) for run in runs)
