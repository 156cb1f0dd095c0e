"""Finds the stories and topics in a Redis stream of Chinese and English news.

The names below are the Python API. Each is imported when it is first used, so that a program that only
sends, subscribes or looks things up never loads the numerical libraries.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from worker.client.clustering import cluster as cluster
    from worker.client.lookups import document as document
    from worker.client.lookups import search as search
    from worker.client.lookups import story as story
    from worker.client.lookups import top as top
    from worker.client.send import send as send
    from worker.client.subscribe import subscribe as subscribe
    from worker.errors import InputError as InputError
    from worker.errors import SettingsError as SettingsError
    from worker.errors import StoreError as StoreError
    from worker.errors import WireclusterError as WireclusterError
    from worker.model import Document as Document
    from worker.model import Snapshot as Snapshot
    from worker.model import Story as Story
    from worker.model import Update as Update
    from worker.model import Window as Window
    from worker.settings import ClusterSettings as ClusterSettings
    from worker.store.archive.answers import ArchivedDocument as ArchivedDocument
    from worker.store.archive.answers import ArchivedStory as ArchivedStory
    from worker.store.archive.answers import Timeline as Timeline
else:
    # Hidden from type checkers, which would otherwise accept any misspelt name.
    _MODULES = {
        "cluster": "client.clustering",
        "send": "client.send",
        "subscribe": "client.subscribe",
        "ClusterSettings": "settings",
        **dict.fromkeys(("Document", "Snapshot", "Story", "Update", "Window"), "model"),
        **dict.fromkeys(("document", "search", "story", "top"), "client.lookups"),
        **dict.fromkeys(("ArchivedDocument", "ArchivedStory", "Timeline"), "store.archive.answers"),
        **dict.fromkeys(("InputError", "SettingsError", "StoreError", "WireclusterError"), "errors"),
    }
    __all__ = sorted(_MODULES)

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'worker' has no attribute {name!r}")
        return getattr(importlib.import_module(f"worker.{_MODULES[name]}"), name)

    def __dir__():
        return [*globals(), *__all__]
