"""The values of integrals over intervals: a guess in floats, and a rigorous enclosure in balls."""
