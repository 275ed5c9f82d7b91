"""Methods that search for proofs and counterexamples. They only propose; the kernel checks."""
