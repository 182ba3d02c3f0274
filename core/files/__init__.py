"""Read cohorts and patients as people save them, and write tables that open safely."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
