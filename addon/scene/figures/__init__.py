"""The figures of poses, and the see-through look that they share with ghosts."""
