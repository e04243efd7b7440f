"""What is wrong with a scene, or has changed in it."""
