"""Side conditions about integrals and random variables: that a mean exists, and that variables are independent."""
