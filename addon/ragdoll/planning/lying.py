"""Moved."""

from .get_up.choosing import has_own_way

__all__ = ["has_own_way"]
