"""One aircraft's flight: the order of a step, and the handover between pilot and assist."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .airframe import STEP, Craft
from .assist import Assist, Options
from .guns import Bullet, Gun, ray_hits, shoot
from .pilot import Route, pilot_stick
from .sight import Sight, nearest_the_nose
from .track import Hitbox
from .vectors import Array, bearing

_CENTRED = np.zeros(2)
_IDLE_TERMS = np.zeros((4, 2))


class Record(NamedTuple):
    """How a step ended. `stack` makes one whose fields have a row for every step."""

    position: Array
    attitude: Array
    rates: Array
    stick: Array  # as applied, by pilot or assist
    predictor: Array
    error: Array  # from the nose to the aim point; before a cheat, which hides it
    terms: Array  # P, I, D, bias
    trim: Array
    # Flags:
    on_route: Array  # nothing has taken it off its own animation yet
    engaged: Array
    holding: Array
    in_reach: Array
    cheating: Array
    stalled: Array
    ray_hit: Array


def stack(records: Sequence[Record]) -> Record:
    return Record(*map(np.array, zip(*records, strict=True)))


class Sortie:
    def __init__(
        self,
        craft: Craft,
        options: Options,
        gun: Gun,
        hitboxes: Sequence[Hitbox],
        route: Route | None = None,
    ) -> None:
        """`craft` is as it stands at step 0, in which it therefore neither moves nor rotates."""
        self.craft, self.options, self.gun = craft, options, gun
        self.hitboxes, self.route = hitboxes, route
        self.bullets: list[Bullet] = []
        self.sight: Sight | None = None
        self.assist: Assist | None = None
        self._step = -1
        self._on_route = route is not None
        self._cruise = craft.speed
        self._stick_at_press = _CENTRED
        self._reload = 0.0
        self._random = np.random.default_rng(0)

    def step(self, trigger: bool, stick: Array = _CENTRED, target: int = 0) -> Record:
        """Advance by one step. `target` is a target's number, or 0 for any."""
        self._step += 1
        self._move()
        fresh_sight = self._update_assist(trigger, stick, target)
        craft, sight, assist = self.craft, self.sight, self.assist

        before = craft.attitude
        applied = self._rotate(stick) if self._step else np.zeros(3)

        # Only now are nose and target at the same moment. Any sooner, and the nose leads by a step.
        if sight and not fresh_sight:
            sight.look(craft, self._step)
            sight.measure_rate(before, craft.attitude)
        barrel, cheating = craft.nose, False
        if assist:
            assist.measure(before if self.options.mistake == "MEASURE_FIRST" else craft.attitude)
            barrel, cheating = assist.cheat()
            assist.update_hold(cheating)
        holding = bool(assist and assist.holding)
        self._fire(trigger and not holding, barrel)
        return self._record(applied, barrel, holding, cheating)

    def _move(self) -> None:
        craft, route, step = self.craft, self.route, self._step
        if route and (self._on_route or route.mode == "KEEP"):
            craft.place(route.track.position[step], route.track.velocity[step])
            self._cruise = craft.speed
        elif self.assist:
            craft.move(self.assist.wanted_speed(step, self._cruise))
        elif step:
            craft.move(route.wanted_speed(craft, step) if route else self._cruise)

    def _update_assist(self, trigger: bool, stick: Array, target: int) -> bool:
        """Pick the hitbox, engage or release, and trim. True if the hitbox is a new one."""
        locked = self.assist.sight.hitbox if self.assist and trigger else None
        if not locked or target not in (0, locked.target):
            choices = [box for box in self.hitboxes if target in (0, box.target)]
            locked = nearest_the_nose(self.craft, self._step, choices) if choices else None
        sight = self.sight
        if not locked:
            self.sight = None
        elif not sight or sight.hitbox is not locked:
            self.sight = Sight(locked, self.gun, self.craft, self._step)
        fresh = self.sight is not sight

        if not self.assist:
            self._stick_at_press = stick
        trim = stick - self._stick_at_press
        if not (trigger and self.sight):
            self.assist = None
        elif self.assist and not fresh:
            self.assist.trim = trim
        else:
            self.assist = Assist(self.options, self.craft, self.sight, trim, self._random)
        self._on_route = self._on_route and not (self.assist or stick.any())
        if self.route and self.route.mode == "LEAVE" and not self._on_route:
            self.route = None
        return fresh

    def _rotate(self, stick: Array) -> Array:
        """The step's one rotation, whoever makes it. Returns the stick that was applied."""
        craft, route, step = self.craft, self.route, self._step
        if route and self._on_route:
            craft.attitude, craft.rates = route.attitude(step), route.rates(step)
            return np.clip(craft.rates / craft.airframe.limits, -1, 1)
        applied = self.assist.stick() if self.assist else pilot_stick(craft, stick, route, step)
        craft.rotate(applied)
        return applied

    def _fire(self, firing: bool, barrel: Array) -> None:
        if firing and self._reload < STEP / 2:
            velocity = self.craft.velocity + barrel * self.gun.muzzle_speed
            bullet = shoot(self.gun, self._step, self.craft.position, velocity, self.hitboxes)
            self.bullets.append(bullet)
            self._reload += 1 / self.gun.rate
        self._reload = self._reload - STEP if self._reload >= STEP / 2 else 0.0

    def _record(self, applied: Array, barrel: Array, holding: bool, cheating: bool) -> Record:
        craft, sight, assist = self.craft, self.sight, self.assist
        offset = sight.offset if sight else craft.nose * self.gun.muzzle_speed
        in_reach = bool(sight and sight.in_reach)
        ray_hit = bool(sight and in_reach and ray_hits(barrel, offset, sight.hitbox.radius))
        flags = (self._on_route, bool(assist), holding, in_reach, cheating, craft.stalled, ray_hit)
        return Record(
            craft.position,
            craft.attitude,
            craft.rates,
            applied,
            craft.position + offset,
            assist.error if assist else bearing(craft.attitude, offset),
            assist.terms if assist else _IDLE_TERMS,
            assist.trim if assist else _CENTRED,
            *map(np.array, flags),
        )
