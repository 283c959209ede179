import pytest

pytest.register_assert_rewrite("support")

from support import Client, Offshoot  # noqa: E402 (The module must be registered before it is imported.)


@pytest.fixture
def offshoot(tmp_path):
    return Offshoot(tmp_path)


@pytest.fixture(scope="session", params=[[], ["--use-title-as-name"]], ids=["default", "titles"])
def client(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    return Client(Offshoot(folder), folder, request.param)
