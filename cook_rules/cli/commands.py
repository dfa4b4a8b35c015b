"""What each `zcook` command does. Each returns the exit code, and imports only what it needs."""

import contextlib
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

from cook_rules.cli.drive import run_scons
from cook_rules.config.request import Request
from cook_rules.driver.reporter import Reporter, count, shown_path
from cook_rules.errors import CookError, Misconfigured
from cook_rules.graph.survey import CONFIG_NAME, Survey
from cook_rules.parsing import values
from zpkg_tools.sizes import format_size

if TYPE_CHECKING:
    from cook_rules.driver.cook import Cook


def cook(request: Request, reporter: Reporter, given: Namespace) -> int:
    return run_scons(request, reporter, [f"-j{given.jobs}", *(["-k"] if given.keep_going else [])])


def watch(request: Request, reporter: Reporter, given: Namespace) -> int:
    from cook_rules.driver.origin import require_own
    from cook_rules.driver.watch import watch

    require_own(request)
    with contextlib.suppress(KeyboardInterrupt):
        return _with_cook(request, reporter, given, lambda cook: watch([cook]))
    return 0


def check(request: Request, reporter: Reporter, given: Namespace) -> int:
    from cook_rules.driver.check import check

    return _with_cook(request, reporter, given, check)


def init(request: Request, reporter: Reporter, given: Namespace) -> int:
    starter, assets = Path(__file__).with_name("starter"), Path(request.inputs[0].folder)
    script = Template((starter / "SConstruct.txt").read_text("utf-8"))
    files = {
        Path("SConstruct"): script.substitute(assets=repr(shown_path(str(assets)))),
        assets / CONFIG_NAME: (starter / CONFIG_NAME).read_text("utf-8"),
    }
    for path, text in files.items():
        if path.exists():
            reporter.note(f"kept {shown_path(str(path))}, which is there already")
            continue
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        except OSError as error:
            raise CookError(
                f"cannot be written ({error.strerror}); check the folder", file=str(path)
            ) from None
        reporter.note(f"wrote {shown_path(str(path))}")
    return 0


def meta(request: Request, reporter: Reporter, given: Namespace) -> int:
    from cook_rules.cli.sidecars import write_missing_sidecars

    def work(cook: "Cook") -> None:
        with cook.preview(Survey(everything)) as graph:
            written = list(write_missing_sidecars(graph))
        for path in written:
            reporter.note(f"wrote {shown_path(path)}")
        reporter.note(f"{count(len(written), 'sidecar')} written")

    # Identity needs no encoder or compiler, so only the kinds that need none are planned in full.
    everything = request._replace(options=request.options._replace(filter=("file",)))
    return _with_cook(everything, reporter, given, work)


def prune(request: Request, reporter: Reporter, given: Namespace) -> int:
    from cook_rules.store import cache_backend

    location = request.options.cache
    if not location or (given.max_age is None and given.max_size is None):
        raise Misconfigured("prune needs --cache, and --max-age or --max-size")
    try:
        max_size = None if given.max_size is None else values.size(given.max_size)
    except ValueError as error:
        raise Misconfigured(f"--max-size must be {error}, not {given.max_size!r}") from None
    backend = cache_backend.open_backend(location)
    if request.options.cache_readonly or not backend.writable:
        raise Misconfigured(
            f"the cache {cache_backend.redact(location)} is read-only; prune it where it is kept"
        )
    try:
        removed, kept = cache_backend.prune(backend, given.max_age, max_size)
    except Exception as error:  # each fsspec backend raises its own, and their texts can hold secrets
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise CookError(
            f"the cache {cache_backend.redact(location)} cannot be pruned ({cause}); check it"
        ) from None
    for verb, entries in (("removed", removed), ("kept", kept)):
        reporter.note(f"{verb} {len(entries)} entries ({format_size(sum(entry.size for entry in entries))})")
    return 0


def _with_cook(
    request: Request, reporter: Reporter, given: Namespace, work: "Callable[[Cook], object]"
) -> int:
    from cook_rules.driver.cook import Cook, CookFailed
    from cook_rules.workers.pool import WorkerPool

    with contextlib.closing(WorkerPool(given.jobs, request.options.memory)) as pool:
        try:
            work(Cook(request, pool, reporter, keep_going=given.keep_going))
        except CookFailed as failure:
            return failure.exit_code
    return 0
