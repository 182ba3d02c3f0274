"""The parts of the Validation screen."""
