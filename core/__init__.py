"""Everything GeneCase computes. Nothing here imports Streamlit."""
