"""Methods for integrals, series and means alike, and for conditioning, independence and tails."""
