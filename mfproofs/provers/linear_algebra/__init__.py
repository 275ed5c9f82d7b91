"""Methods that take matrices whole: identities, blocks, determinants, the semidefinite order, spectra and norms."""
