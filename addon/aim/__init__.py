"""An aircraft that aims itself, in numpy alone. `sortie.py` puts the parts in order.

Angles are in degrees and times in seconds. An attitude is a matrix whose columns are the
aircraft's right wing, nose and top. Angles, rates and sticks are ordered pitch (nose up), yaw
(nose right), roll (right wing down), and a stick runs from -1 to 1.
"""
