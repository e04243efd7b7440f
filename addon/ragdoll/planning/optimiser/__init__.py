"""Makes a motion fit the body, the place and physics, with the least change.

It is one least-squares problem over all rows. Each term adds its errors, divided by the error that
costs 1, so the order of the terms does not matter. `search.optimise` solves it.
"""
