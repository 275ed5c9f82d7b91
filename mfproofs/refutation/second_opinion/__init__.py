"""A second opinion on a claim that was proved. It reads the tree as typed, and shares no algebra with the proof."""
