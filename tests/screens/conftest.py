import threading

import pytest

from core.retrieval import weights as weights_module


@pytest.fixture
def paused_ga(monkeypatch):
    """Holds the GA before it breeds generation 3, until the event is set."""
    release, breed, calls = threading.Event(), weights_module._breed, []

    def held(*arguments):
        calls.append(None)
        if len(calls) == 3:
            assert release.wait(120)
        return breed(*arguments)

    monkeypatch.setattr(weights_module, "_breed", held)
    yield release
    release.set()
