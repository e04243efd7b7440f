"""Has Blender evaluate the user's objects on each frame, and leaves the scene as it was."""
