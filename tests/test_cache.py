"""The shared cache on a folder, an HTTP server and an S3 server, all on 127.0.0.1."""

import contextlib
import functools
import os
import socket
import threading
import time
import types
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cook_rules.store.encoding import add_payload
from cook_rules.store.pace import Pace
from cook_rules.store.segment import SegmentWriter
from cook_rules.store.shared_cache import SharedCache
from cook_rules.store.storage import Storage
from cook_rules.store.store import Store
from tests.support.project import COOK_ALL, Project, environment, run
from tests.support.relay import DOWN, UP, Relay
from tests.support.samples import small_level
from tests.support.tools import posix_only


@pytest.fixture
def checkout(tmp_path):
    return lambda name: Project(tmp_path / name, real_cooks=0).write(small_level())


def entries(cache):
    return sorted(path for path in cache.rglob("*") if path.is_file())


def forbidding(code):
    """A handler that answers a miss with 403 and one of S3's error codes."""

    class Handler(SimpleHTTPRequestHandler):
        def send_error(self, *_):
            body = f"<Error><Code>{code}</Code><Message>no</Message></Error>".encode()
            self.send_response(403)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    return Handler


@contextlib.contextmanager
def serving(folder, handler_class=SimpleHTTPRequestHandler):
    handler = functools.partial(handler_class, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def test_what_one_has_cooked_nobody_cooks_again(checkout, tmp_path):
    cache, first, second = tmp_path / "cache", checkout("ci"), checkout("artist")
    first.cook()
    first.cook(f"cache={cache}")
    assert (
        "7 assets, 0 re-cooked, 7 from cache, game.pak"
        in second.cook(env=environment(COOK_CACHE=cache)).summary
    )
    assert second.pak.read_bytes() == first.pak.read_bytes()
    second.write({"new.txt": "new"}).cook(f"cache={cache}", "cache_readonly=1")
    assert len(entries(cache)) == 7


def test_a_damaged_entry_is_a_miss_and_is_mended(checkout, tmp_path):
    cache, first, second = tmp_path / "cache", checkout("a"), checkout("b")
    first.cook(f"cache={cache}")
    files = entries(cache)
    data = [file.read_bytes() for file in files]
    flipped = data[0][:-1] + bytes([data[0][-1] ^ 1])
    for file, damaged in zip(files, (flipped, data[1][:-5], b"", data[4]), strict=False):
        file.write_bytes(damaged)
    assert "4 re-cooked, 3 from cache" in second.cook(f"cache={cache}").summary
    assert second.pak.read_bytes() == first.pak.read_bytes()
    assert [file.read_bytes() for file in files] == data


def test_a_hosts_cachedir_is_used_when_no_other_is_named(checkout, tmp_path):
    for name, summary in (("a", "7 re-cooked"), ("b", "7 from cache")):
        project = checkout(name)
        project.script(f"{COOK_ALL}CacheDir({str(tmp_path / 'host')!r})\n")
        assert summary in project.cook().summary


def test_http_is_read_only(checkout, tmp_path):
    checkout("a").cook(f"cache={tmp_path / 'cache'}")
    with serving(tmp_path / "cache") as port:
        result = checkout("b").write({"new.txt": "new"}).cook(f"cache=http://127.0.0.1:{port}/")
    assert "1 re-cooked, 7 from cache" in result.summary
    assert not result.err


@pytest.mark.parametrize("listening", [False, True], ids=["refuses", "hangs"])
def test_an_unreachable_cache_is_one_warning_without_its_secrets(checkout, listening):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listening:
            server.listen()
        project = checkout("a")
        result = project.cook(
            f"cache=http://ann:hunter2@127.0.0.1:{server.getsockname()[1]}/c?token=hunter2", "strict=1"
        )
    assert "7 re-cooked" in result.summary
    assert result.err.count("warning:") == 1
    assert "hunter2" not in result.out + result.err
    assert not any(b"hunter2" in file.read_bytes() for file in entries(project.out))


@pytest.fixture(scope="module")
def s3_port():
    from urllib.request import ProxyHandler, Request, build_opener

    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    try:
        port = server.get_host_and_port()[1]
        build_opener(ProxyHandler({})).open(Request(f"http://127.0.0.1:{port}/cooked", method="PUT"))
        yield port
    finally:
        server.stop()


def use_s3(monkeypatch, port):
    import fsspec

    endpoint = f"http://127.0.0.1:{port}"
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_ENDPOINT_URL": endpoint,
        "FSSPEC_S3_ENDPOINT_URL": endpoint,
        "NO_PROXY": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setitem(fsspec.config.conf, "s3", {"endpoint_url": endpoint})  # this process has read its own


def test_s3(checkout, tmp_path, monkeypatch, s3_port):
    use_s3(monkeypatch, s3_port)
    aws = environment(COOK_CACHE="s3://cooked/game")
    assert not checkout("a").cook(env=aws).err
    assert "0 re-cooked, 7 from cache" in checkout("b").cook(env=aws).summary
    assert "removed 7 entries" in run("zcook", "prune", "--max-size", "0", cwd=tmp_path, env=aws).out


@pytest.mark.parametrize("url", ["http://127.0.0.1:{}/cooked", "s3://cooked"], ids=["http", "s3"])
def test_a_cache_that_answers_403_for_a_miss_is_used(checkout, tmp_path, monkeypatch, url):
    checkout("a").cook(f"cache={tmp_path / 'served/cooked'}")
    with serving(tmp_path / "served", forbidding("AccessDenied")) as port:
        use_s3(monkeypatch, port)
        result = checkout("b").write({"new.txt": "new"}).cook(f"cache={url.format(port)}", "cache_readonly=1")
    assert "1 re-cooked, 7 from cache" in result.summary
    assert "warning" not in result.err


def test_a_wrong_s3_key_is_a_warning_and_no_miss(checkout, tmp_path, monkeypatch):
    with serving(tmp_path, forbidding("InvalidAccessKeyId")) as port:
        use_s3(monkeypatch, port)
        assert "cannot be reached" in checkout("a").cook("cache=s3://cooked", "cache_readonly=1").err


def test_prune_by_age_and_by_size(checkout, tmp_path):
    cache = tmp_path / "cache"
    checkout("a").cook(f"cache={cache}")
    (cache / "unrelated.txt").write_text("not ours")
    files = entries(cache / "zcook-1")
    for days, file in enumerate(files):
        os.utime(file, (time.time() - days * 86400,) * 2)
    assert "removed 2 entries" in run("zcook", "prune", "--cache", cache, "--max-age", "108h").out
    run("zcook", "prune", "--cache", cache, "--max-size", sum(file.stat().st_size for file in files[:2]))
    assert entries(cache) == [cache / "unrelated.txt", *files[:2]]


PATIENCE = 1
RESULT = ("ab" * 32, Storage("none"))


class Machine:
    """A store and its cache, in this process."""

    def __init__(self, root, location):
        self.store = Store(root)
        self.store.folder.mkdir(parents=True)
        self.cache = SharedCache(str(location), False, self.store, lambda: None, PATIENCE)
        self.cache.fetch([("cd" * 32, RESULT[1])])
        assert not self.cache.warning

    def push(self, size):
        with SegmentWriter(self.store.folder) as writer:
            blob = add_payload(writer, RESULT[0], bytes(size), RESULT[1], 1, ())
            self.store.add(writer.finish())
        return self.cache.push([blob])

    def fetch(self):
        self.cache.fetch([RESULT])
        blob = self.store.find(*RESULT)
        return blob and blob.size

    def has_given_up(self, verb):
        leftovers = list(self.store.folder.glob(".*"))
        return (
            f"cannot be {verb} (it is too slow)" in self.cache.warning
            and self.cache.is_resting
            and not leftovers
        )


@pytest.fixture
def s3(monkeypatch, s3_port, tmp_path):
    with Relay(s3_port) as relay:
        use_s3(monkeypatch, relay.port)
        yield relay, f"s3://cooked/{tmp_path.name}"


@pytest.fixture(params=["http", "s3"])
def holding_4_mb(request, tmp_path):
    if request.param == "s3":
        relay, location = request.getfixturevalue("s3")
        assert Machine(tmp_path / "ci", location).push(4_000_000)
        yield relay, location
        return
    assert Machine(tmp_path / "ci", tmp_path / "cache").push(4_000_000)
    with serving(tmp_path / "cache") as port, Relay(port) as relay:
        yield relay, f"http://127.0.0.1:{relay.port}"


def test_a_large_entry_may_take_longer_than_our_patience_at_a_fair_pace(holding_4_mb, tmp_path):
    relay, location = holding_4_mb
    artist = Machine(tmp_path / "artist", location)
    relay.rates[DOWN] = 2_500_000
    assert (artist.fetch(), artist.cache.warning) == (4_000_000, "")


def test_a_cache_that_answers_the_probe_and_then_drips_is_given_up(holding_4_mb, tmp_path):
    relay, location = holding_4_mb
    artist = Machine(tmp_path / "artist", location)
    relay.rates[DOWN] = 5000
    assert not artist.fetch()
    assert artist.has_given_up("read")


@posix_only()
def test_a_folder_that_stalls_is_given_up(tmp_path):
    assert Machine(tmp_path / "ci", tmp_path / "cache").push(10)
    (entry,) = entries(tmp_path / "cache")
    entry.unlink()
    os.mkfifo(entry)
    artist = Machine(tmp_path / "artist", tmp_path / "cache")
    assert not artist.fetch()
    assert artist.has_given_up("read")


def test_a_large_push_may_take_longer_than_our_patience_at_a_fair_pace(s3, tmp_path):
    relay, location = s3
    machine = Machine(tmp_path, location)
    relay.rates[UP] = 5_000_000
    assert machine.push(17_000_000)


@pytest.mark.parametrize("rate", [0, 5000], ids=["stalls", "drips"])
def test_a_push_that_gets_nowhere_is_given_up(s3, tmp_path, rate):
    relay, location = s3
    machine = Machine(tmp_path, location)
    relay.rates[UP] = rate
    assert not machine.push(10_000_000)
    assert machine.has_given_up("written")


def test_another_file_system_of_fsspec(tmp_path):
    location = f"memory://{tmp_path.name}"
    assert Machine(tmp_path / "ci", location).push(10)
    assert Machine(tmp_path / "artist", location).fetch() == 10


@pytest.mark.parametrize(("seconds", "is_behind"), [(1.5, False), (3, True)])
def test_misses_that_each_come_late_add_up(monkeypatch, seconds, is_behind):
    clock = types.SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr("cook_rules.store.pace.time", clock)
    pace = Pace(12)
    with pace.connection(), pace.connection():
        for _ in range(100):
            clock.now += seconds / 2
            pace.answered()
    assert pace.is_behind() == is_behind
