import gc
import math
import os
from pathlib import Path

import pytest
from filelock import FileLock

from codegen.outputs import all_layouts
from tests.support import warm_start
from tests.support.graphs import Tree
from tests.support.project import Project, environment
from tests.support.schema import FieldsInC, build_printer
from tests.support.tools import SANITIZE, compile_c

# For xdist's workers and all that they start. BLAS's idle threads spin, and every core is in use already.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

# These go first, so that no core ends the run alone with one of them.
LONG_MODULES = (
    "corpus",
    "cluster",
    "kernel",
    "cache",
    "readers",
    "watch",
    "hlsl_and_slang",
    "limits",
    "graph_model",
    "keys",
    "differences",
    "examples",
    "report_page",
    "faults",
    "vulkan_example",
    "history",
    "report_navigation",
    "release_history",
    "released",
    "reflection",
    "signature",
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
    gc.set_threshold(100_000)  # as in a worker


@pytest.fixture(scope="session", autouse=True)
def warm_servers():
    with warm_start.serving(environment()):
        yield


@pytest.fixture
def cold_start(monkeypatch):
    """The test's commands do their own imports. Their workers are their children, and so inherit their limits."""
    monkeypatch.setenv(warm_start.COLD_START, "1")


@pytest.fixture
def project(tmp_path, request):
    """It cooks in this process, unless the test or its module is marked `real_scons`."""
    return Project(tmp_path, real_cooks=math.inf if request.node.get_closest_marker("real_scons") else 0)


@pytest.fixture
def tree(tmp_path):
    made = Tree(tmp_path, quality="fast")
    yield made
    made.graph.close()


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    """For a module whose tests look at different assets of one cook. Real `scons` makes its first."""
    return Project(tmp_path_factory.mktemp("shared"), real_cooks=1)


@pytest.fixture(scope="session")
def corpus():
    if not os.environ.get("COOK_CORPUS"):
        pytest.skip("COOK_CORPUS is not set")
    return Path(os.environ["COOK_CORPUS"])


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """Builds a program for all of xdist's workers. `build` takes its path."""
    own = tmp_path_factory.getbasetemp()
    folder = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own

    def built(name, build):
        with FileLock(folder / f"{name}.lock"):
            return folder / name if (folder / name).exists() else build(folder / name)

    return built


@pytest.fixture(scope="session")
def c_reader(built_once):
    return built_once("read", lambda path: compile_c("read.c", path, "-std=c99", *SANITIZE))


@pytest.fixture(scope="session")
def c_views(built_once):
    return built_once("views", lambda path: compile_c("views.c", path, "-std=c99", *SANITIZE))


@pytest.fixture(scope="session")
def fields_in_c(built_once):
    layouts = all_layouts()
    return FieldsInC(layouts, built_once("fields", lambda path: build_printer(layouts, path, "-std=c99")))
