"""Proofs as in optimisation: a claim is a combination of known inequalities, plus squares. Nothing here is believed."""
