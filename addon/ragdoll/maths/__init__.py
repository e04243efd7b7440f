"""Rotations, poses and easing."""
