"""The value of a claim at a point. A refutation rests on this, and a proof is only cross-checked by it."""
