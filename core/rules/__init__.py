"""Single-gene rules, after Wang and Gotoh (2009)."""
