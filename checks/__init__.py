"""The audits that come with mfproofs, a folder each. They use only its public names."""
