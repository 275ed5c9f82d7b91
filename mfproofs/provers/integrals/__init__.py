"""The methods for integrals over intervals and whole spaces."""
