"""What only the book needs. Unlike roclib, this package may change in any release.

What every chapter shares is imported from here. `rocbook.figures` has a module for each chapter's
figures, and `rocbook.replication` holds the two papers' experiments.
"""

import lazy_loader

# A name is imported when it is first used, so that a process which only runs experiments does not
# load matplotlib. `__init__.pyi` lists the names.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
