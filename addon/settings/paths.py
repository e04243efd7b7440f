"""Tells the settings from what else is stored, and from other data paths."""

import re

SETTING = re.compile(r"(^|\]\.)sinew\.[\w.]+$")  # the data path of a setting
# What Sinew notes down for itself, and no bake reads.
BOOKKEEPING = {
    *("rna_type", "name", "version", "fitted", "known_as", "physics_rig", "view", "hidden_as"),
    *("live", "report", "recipe", "takes", "take_row", "variations", "baked_from", "links"),
}
