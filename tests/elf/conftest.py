import pytest
import resolver


@pytest.fixture(scope="session")
def firmware(tmp_path_factory):
    """The C firmware, from GCC at -O2. Tests copy it before they change it."""
    return resolver.build(tmp_path_factory.mktemp("firmware"))


@pytest.fixture(scope="session")
def addresses(firmware):
    return resolver.addresses_of(firmware)


@pytest.fixture(scope="session")
def answers(firmware, addresses):
    return resolver.frames(firmware, addresses)


@pytest.fixture
def elf(tmp_path):
    return tmp_path / "image.elf"
