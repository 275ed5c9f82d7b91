"""The two-block stochastic blockmodel and its mean-field iteration."""
