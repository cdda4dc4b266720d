"""Learning in ROC space. To read the algorithms, start with `roclib/reference.py`.

`__init__.pyi` lists the public names. Those in the `__all__` of `roclib.datasets`,
`roclib.reference`, `roclib.study` and `roclib.utils` are public too.
"""

import lazy_loader

# A name is imported when it is first used, so that the command can handle Ctrl-C from its start.
__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)

# `from roclib import *` must not replace a program's own `study` or `utils`.
_MODULES = "explain", "mlp", "reference", "roc", "roger", "scorecard", "study", "utils"
__all__ = [name for name in _names if name not in _MODULES]
