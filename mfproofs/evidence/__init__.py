"""Experiments: code against its formula, measured rates, and orders in probability."""
