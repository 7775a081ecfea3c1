"""Score a trained system or a bundle on a labelled file, by the shared task's own metric."""
