"""Checks of numeric code against a formula: that it matches, how accurately, and that an update ascends."""
