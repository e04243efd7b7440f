"""Child processes, which take work that needs no Blender."""
