"""Realism: the least change after which a clip needs no force but from what it touches."""
