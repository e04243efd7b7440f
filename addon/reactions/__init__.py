"""A game's set of reactions, made from a character's idle."""

from .making import reaction_steps, reactions

__all__ = ["reaction_steps", "reactions"]
