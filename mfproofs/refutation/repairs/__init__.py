"""Proposes small changes to a refuted claim. Nothing here is trusted."""
