"""Finds the formulas for means, and the steps by which the kernel checks them. Nothing here is believed."""
