"""Rewrites the motion ahead before it is simulated: pure functions from motion to motion."""
