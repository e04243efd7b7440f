"""All that reads or writes the Blender data of characters, props and colliders."""
