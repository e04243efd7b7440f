"""What the animator is told about a bake."""
