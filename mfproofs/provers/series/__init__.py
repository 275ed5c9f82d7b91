"""Series and infinite products: their closed forms, their convergence, and bounds on them."""
