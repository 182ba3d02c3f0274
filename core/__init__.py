"""Everything GeneCase computes. Nothing here imports Streamlit."""

import lazy_loader

# Lazy, so that a command pays only for what it uses. The names are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
