"""Time GeneCase beside its peers, for docs/speed.md."""
