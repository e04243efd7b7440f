"""What the report says about a flight."""

from collections.abc import Iterator

from bpy.types import Object

from ..ragdoll.report.report import Finding
from ..settings.aircraft import aircraft_of
from .flight import Flight


def score(flight: Flight) -> Finding:
    name, log, bullets = flight.obj.name, flight.log, flight.sortie.bullets
    hits = sum(bullet.hitbox is not None for bullet in bullets)
    text = f'"{name}" hit with {hits} of {len(bullets)} shots'
    if (firing := log.engaged & ~log.holding).any():
        text += f", and was on the predictor {log.ray_hit[firing].mean():.0%} of the time it fired"
    return Finding(text, name)


def warnings(flight: Flight, pressed: bool) -> Iterator[Finding]:
    name, log = flight.obj.name, flight.log
    if not flight.sortie.hitboxes:
        yield Finding(f'"{name}" has no target, so nothing aims it. Add one to its Targets', name)
    elif not pressed:
        yield Finding(f'The trigger of "{name}" is never pressed. Switch it on, or key it', name)
    elif (beyond := log.engaged & ~log.in_reach).any():
        frame = flight.first_frame(beyond)
        text = (
            f'The bullets of "{name}" cannot reach its target on frame {frame}, so it gives chase'
            " and holds fire. Move it closer, or raise Muzzle Speed or Bullet Life"
        )
        yield Finding(text, name, frame=frame)
    elif not flight.sortie.bullets:
        text = (
            f'The aim of "{name}" never settles, so it holds fire. Hold the trigger for longer,'
            " choose a quicker airframe, or widen Hold Fire"
        )
        yield Finding(text, name)
    if log.stalled.any():
        frame = flight.first_frame(log.stalled)
        fix = "raise its Stall Angle" if aircraft_of(flight.obj).limiter else "use its Limiter"
        text = f'"{name}" stalls on frame {frame}. If it should not, {fix} or switch Stall off'
        yield Finding(text, name, frame=frame)


def mutual_chase(obj: Object, other: Object) -> Finding:
    text = (
        f'"{obj.name}" and "{other.name}" each depend on how the other flies, so "{obj.name}" goes'
        f' by the own animation of "{other.name}". Take one off the other\'s Targets'
    )
    return Finding(text, obj.name)
