"""The number systems that a claim can be evaluated in."""
