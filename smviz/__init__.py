"""Learn syntactic monoids from traces. `__init__.pyi` lists the exports, which load lazily."""

from functools import partial
from importlib import import_module

import lazy_loader

from smviz.core.display import Displayable

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
Displayable.load_renderer = partial(import_module, "smviz.notebook.renderer")
