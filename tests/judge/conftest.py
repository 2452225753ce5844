import pytest

from .tools import pool_for

OLDER_KERNEL = """
import py_landlock, py_landlock.landlock as module
version = min({}, py_landlock.get_abi_version())
py_landlock.get_abi_version = module.get_abi_version = lambda: version
"""


@pytest.fixture(scope="session", params=[1, 4, 99], ids=["ABI 1", "ABI 4", "newest ABI"])
def kernel(request, tmp_path_factory):
    """A folder that, on PYTHONPATH, holds Landlock to one of its versions."""
    folder = tmp_path_factory.mktemp("kernel")
    (folder / "sitecustomize.py").write_text(OLDER_KERNEL.format(request.param))
    return folder


@pytest.fixture(scope="session")
def outside(tmp_path_factory):
    """A folder that the workers of `confined` may read, as they may a rubric's data folder."""
    return tmp_path_factory.mktemp("outside")


@pytest.fixture(scope="session")
def confined(tally, kernel, outside):
    """As `pool`, once for each version of Landlock."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(kernel))
        patch.setattr("fairmark.pool.suite.variables_for", lambda folders: {"OUTSIDE": str(outside)})
        running = pool_for(tally)
    with running:
        yield running
