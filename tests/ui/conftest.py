import pytest

from support.desktop import Desktop


@pytest.fixture(scope="session", autouse=True)
def desktop():
    """One for all the files of a run, since pyatspi cannot move to another bus."""
    desktop = Desktop()
    yield desktop
    desktop.close()
