"""Proofs and refutations, and the only rules that can build them."""
