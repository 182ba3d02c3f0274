"""The parts of the Similarity screen."""
