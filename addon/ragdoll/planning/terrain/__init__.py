"""Fits a motion that was made on level ground to the ground that is there."""
