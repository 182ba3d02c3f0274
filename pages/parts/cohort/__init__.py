"""Parts of the Cohort screen."""
