"""The parts of the Patient screen."""
