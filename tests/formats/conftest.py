import pytest

from support.profilers import example_elf


@pytest.fixture(scope="session")
def elf(tmp_path_factory):
    return example_elf(tmp_path_factory.mktemp("example"))
