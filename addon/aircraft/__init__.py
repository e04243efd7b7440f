"""The aim assist's Blender side: it reads the scene for `aim/`, and keys what that flew."""

from .flying import Flights, fly
from .rig import add_target, aircraft_in, clear_aircraft, clear_flight, make_aircraft, predictor_of

__all__ = [
    "Flights",
    "add_target",
    "aircraft_in",
    "clear_aircraft",
    "clear_flight",
    "fly",
    "make_aircraft",
    "predictor_of",
]
