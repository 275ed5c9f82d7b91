"""The rates of gradient descent and of stochastic gradient descent, for every dimension and every number of steps."""
