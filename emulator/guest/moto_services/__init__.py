"""Completes services of moto, one in each module of this folder."""

import importlib
import pkgutil


def apply() -> None:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}").apply()
