"""The marked assignment: its notebook, its answers, and the marker.

They are here, and not in rocbook, so that pip does not install them on a student's machine.
"""
