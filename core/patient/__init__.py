"""Assessing a patient, the evidence shown for it, and changes to the case base."""
