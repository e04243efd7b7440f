"""From a Take to keys and objects in the scene."""
