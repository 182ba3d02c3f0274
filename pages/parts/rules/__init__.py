"""Parts of the Rules screen."""
