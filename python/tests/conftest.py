"""What all tests share."""

import pytest


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    """Runs each test in a folder of its own, which is also its home and holds its cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HOME", str(tmp_path))
