"""Questions about the scenery: rays, cropping, nearest points and hulls."""
