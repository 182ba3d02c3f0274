"""How often the models are right on patients they have not seen."""
