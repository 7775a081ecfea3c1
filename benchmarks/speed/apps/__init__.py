"""The programs that time themselves, from their first post to their last. Each prints its figures as JSON."""
