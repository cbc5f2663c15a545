"""Maximal frequent itemsets, and the most diverse of them under a category tree."""

import lazy_loader

__version__ = "0.2.0"

# The public names stand in `__init__.pyi`. They load on first use, so that importing bitmine costs nothing.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__.remove("mlxtend")  # it needs pandas, and `import *` must not
