"""From the scene to a Shot."""
