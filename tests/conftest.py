import gc
import os
from pathlib import Path

import pytest

from codegen.outputs import all_layouts
from tests.support.project import Project
from tests.support.schema import FieldsInC
from tests.support.tools import SANITIZE, compile_c

# For xdist's workers and all that they start. BLAS's idle threads spin, and every core is in use already.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

# These go first, so that no core ends the run alone with one of them.
LONG_MODULES = (
    "corpus",
    "cluster",
    "kernel",
    "cache",
    "graph_model",
    "watch",
    "readers",
    "faults",
    "examples",
    "scons",
    "report_page",
    "history",
    "limits",
    "acceptance",
    "hlsl_and_slang",
    "builders",
    "ship",
    "keys",
)


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than xdist would start, as the tests of watch and of timeouts mostly wait."""
    return (yield) + 1


def pytest_collection_modifyitems(items):
    places = {f"test_{name}": place for place, name in enumerate(LONG_MODULES)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk every module and test again


@pytest.fixture
def project(tmp_path, request):
    """It cooks in this process, unless the test or its module is marked `real_scons`."""
    return Project(tmp_path, real_scons=bool(request.node.get_closest_marker("real_scons")))


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    """For a module whose tests look at different assets of one cook, which real `scons` makes."""
    return Project(tmp_path_factory.mktemp("shared"))


@pytest.fixture(scope="session")
def corpus():
    if not os.environ.get("COOK_CORPUS"):
        pytest.skip("COOK_CORPUS is not set")
    return Path(os.environ["COOK_CORPUS"])


@pytest.fixture(scope="session")
def c_reader(tmp_path_factory):
    return compile_c("read.c", tmp_path_factory.mktemp("c") / "read", "-std=c99", *SANITIZE)


@pytest.fixture(scope="session")
def c_views(tmp_path_factory):
    return compile_c("views.c", tmp_path_factory.mktemp("c") / "views", "-std=c99", *SANITIZE)


@pytest.fixture(scope="session")
def fields_in_c(tmp_path_factory):
    return FieldsInC(all_layouts(), tmp_path_factory.mktemp("c"), "-std=c99")
