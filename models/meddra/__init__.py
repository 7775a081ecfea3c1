"""A user's licensed MedDRA release: reading it, and matching phrases to its terms by name."""
