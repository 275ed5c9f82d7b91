"""What the names of a formula mean, judged from their use in the whole document."""
