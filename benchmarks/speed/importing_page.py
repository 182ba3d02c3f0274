"""The peer of a launch: a page that only imports what GeneCase depends on."""

from importlib import import_module

import streamlit as st

for name in ("numpy", "pandas", "scipy", "sklearn", "imblearn", "numba", "plotly", "pyarrow"):
    import_module(name)
st.title("Imported")
