"""Closed forms of integrals, each found as a sequence of the kernel's steps. Nothing here is believed."""
