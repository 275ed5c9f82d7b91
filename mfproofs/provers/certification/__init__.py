"""From a proof that the search found to a certificate. Nothing here is believed: the kernel replays the result."""
