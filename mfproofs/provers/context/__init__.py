"""Steps inside large terms, and steps that join others. These methods work on a claim as it stands, unexpanded."""
