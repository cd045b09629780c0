"""The names and entities that TableGen files define together.

Roots are expanded in units. A unit's key covers everything that it read, so an unchanged unit is never redone.
"""
