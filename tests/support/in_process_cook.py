"""The cook of a project's plain SConstruct, by the real driver, graph and worker code, with no SCons."""

import contextlib
import importlib
import os
import pickle
import sys
import threading
from functools import partial

from cook_rules.asset_type import describe_type
from cook_rules.config.options import OPTIONS, parse_options
from cook_rules.config.request import Input, Request
from cook_rules.driver.cook import Cook, CookFailed
from cook_rules.driver.receipt import check_receipt
from cook_rules.driver.reporter import Reporter
from cook_rules.errors import Misconfigured
from cook_rules.graph.survey import Survey
from cook_rules.scons.tiers import with_borrowed_tiers
from cook_rules.workers.inside.main import do_batch
from cook_rules.workers.inside.open_files import OpenFiles
from cook_rules.workers.pool import WorkerPool
from pakformat.container.platforms import PLATFORMS

_PROCESS_OPTIONS = {"cluster", "memory", "trace"}
_PATHS = ("assets", "output", "cache")


class InProcessPool(WorkerPool):
    """Its one worker is the thread that calls. Messages are still pickled, so the two sides share nothing."""

    def __init__(self):
        super().__init__(2)
        self._one_at_a_time, self._open_files = threading.Lock(), OpenFiles()

    def warm(self, count):
        pass

    def call(self, request, memory, opener=None, home=None):
        def ask(*question):
            return _sent(opener(*_sent(question)))

        with self._one_at_a_time:
            return _sent(do_batch(_sent(request), ask, self._open_files))

    @contextlib.contextmanager
    def keeping_files_open(self):
        try:
            yield
        finally:
            self._open_files = OpenFiles()


def _sent(message):
    return pickle.loads(pickle.dumps(message))


def cook_for(root, arguments, type_modules):
    """A function that cooks as `scons` would in `root`, and returns the exit code.

    None for arguments that are SCons's to handle: any flag but -k, any target but `cook`, and a bad variable.
    """
    words = [word for word in arguments if word not in ("cook", "-k")]
    variables = {"assets": "assets", "output": "out"} | dict(word.partition("=")[::2] for word in words)
    if not set(variables) <= set(OPTIONS) - _PROCESS_OPTIONS or "://" in variables.get("cache", ""):
        return None
    try:
        with contextlib.chdir(root):
            paths = {name: os.path.abspath(variables[name]) for name in _PATHS if variables.get(name)}
            options = parse_options(variables | paths)
        target, inputs = os.path.join(options.output, "game.pak"), (Input(options.assets),)
        request = Request(target, inputs, options, from_sconstruct=True)
        if options.platform not in PLATFORMS:
            request = with_borrowed_tiers(request, [])
    except Misconfigured:
        return None
    return partial(_cook, request, type_modules, keep_going="-k" in arguments)


def _cook(request, type_modules, keep_going):
    sys.path.insert(0, os.getcwd())  # as SCons does for an SConstruct
    types = tuple(describe_type(importlib.import_module(name).TYPE) for name in type_modules)
    request = request._replace(types=types)
    reporter, survey = Reporter(), Survey(request)
    if receipt := check_receipt(request, survey):
        reporter.problems(receipt.problems)
    else:
        try:
            receipt = Cook(request, InProcessPool(), reporter, keep_going=keep_going).run(survey)
        except CookFailed as failure:
            return failure.exit_code
    reporter.done(request.target, receipt.outcomes[request.target])
    return 0
