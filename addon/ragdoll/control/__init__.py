"""Runs the behaviours of a character, and turns what they want into a Command."""
