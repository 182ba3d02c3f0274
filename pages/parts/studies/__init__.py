"""The parts of the Studies screen."""
