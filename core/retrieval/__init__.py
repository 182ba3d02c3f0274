"""Case-based retrieval, after Anaissi et al. (2015)."""
