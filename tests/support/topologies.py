"""Sentinel, Cluster and proxies, all private and on loopback."""

import contextlib
import re
import socket
import subprocess
import threading

import hiredis
import redis

from tests.support import programs
from tests.support.workers import eventually
from worker.demo.redis_server import PrivateServer, free_port

_QUICK_SYNC = ["--repl-diskless-sync-delay", "0"]


def client_of(server):
    return redis.Redis.from_url(server.url, protocol=2)


@contextlib.contextmanager
def replicated(program, folder, arguments=()):
    """A primary and its replica, in step."""
    with PrivateServer(program, folder / "primary", [*_QUICK_SYNC, *arguments]) as primary:
        following = [*_QUICK_SYNC, "--replicaof", "127.0.0.1", str(primary.port)]
        with PrivateServer(program, folder / "replica", following) as replica:
            client = client_of(primary)
            eventually(
                lambda: client.publish("x", 1) or client.info("replication").get("slave0", {}).get("offset")
            )
            yield primary, replica


@contextlib.contextmanager
def sentinel(program, folder, password="watchword"):
    """Yields the URL, a client of the one Sentinel, the primary and the replica."""
    with replicated(program, folder) as (primary, replica):
        port, config = free_port(), folder / "sentinel.conf"
        config.write_text(
            f"bind 127.0.0.1\nport {port}\ndir {folder}\nrequirepass {password}\n"
            f"sentinel monitor wires 127.0.0.1 {primary.port} 1\n"
            "sentinel down-after-milliseconds wires 2000\nsentinel failover-timeout wires 5000\n"
        )
        process = subprocess.Popen([program, config, "--sentinel"], stdout=subprocess.DEVNULL)
        try:
            watcher = redis.Redis("127.0.0.1", port, password=password, protocol=2)
            eventually(
                lambda: [
                    each for each in watcher.sentinel_slaves("wires") if each["master-link-status"] == "ok"
                ],
                tolerate=redis.ConnectionError,
            )
            yield (
                f"redis+sentinel://127.0.0.1:{port}/wires?sentinel_password={password}",
                watcher,
                primary,
                replica,
            )
        finally:
            process.kill()
            process.wait()


def documented(server, name):
    """Makes the user exactly as the manual spells it, and returns its URL."""
    rule = re.search(
        rf"^ACL SETUSER {name} .*$", (programs.ROOT / "docs/redis.md").read_text(), re.MULTILINE
    )[0]
    client_of(server).execute_command(*rule.split())
    return server.url.replace("//", f"//{name}:PASSWORD@")


def certified(folder, subject):
    """A server's TLS settings, and the query by which a URL trusts its certificate."""
    certificate, secret = folder / "cert.pem", folder / "key.pem"
    request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName={subject}"
    programs.succeed(programs.program("openssl"), *request.split(), "-keyout", secret, "-out", certificate)
    settings = ["--tls-auth-clients", "no", "--tls-key-file", str(secret)]
    settings += ["--tls-cert-file", str(certificate), "--tls-ca-cert-file", str(certificate)]
    return settings, f"?ssl_ca_certs={certificate}"


class Cluster:
    """Three primaries."""

    def __init__(self, program, folder):
        self.buses = [free_port() for _ in range(3)]
        self.servers = [
            PrivateServer(
                program, folder / f"node{bus}", ["--cluster-enabled", "yes", "--cluster-port", str(bus)]
            )
            for bus in self.buses
        ]
        self.stack = contextlib.ExitStack()

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            self.clients = [client_of(stack.enter_context(server)) for server in self.servers]
            for number, client in enumerate(self.clients):
                first, last = number * 16384 // 3, (number + 1) * 16384 // 3 - 1
                client.execute_command("CLUSTER", "ADDSLOTSRANGE", first, last)
                client.execute_command("CLUSTER", "SET-CONFIG-EPOCH", number + 1)
            for client in self.clients[1:]:
                client.execute_command("CLUSTER", "MEET", "127.0.0.1", self.servers[0].port, self.buses[0])
            eventually(lambda: all(each.cluster("INFO")["cluster_state"] == "ok" for each in self.clients))
            self.url = "redis+cluster://" + ",".join(f"127.0.0.1:{server.port}" for server in self.servers)
            self.stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self.stack.close()

    def holder(self, key):
        """The index of the primary that has the key's slot."""
        for number, client in enumerate(self.clients):
            with contextlib.suppress(redis.ResponseError):
                client.exists(key)
                return number
        raise AssertionError(f"nobody serves {key}")

    def add_replica(self, number):
        """Returns a client of a new replica of that primary, once it is in step."""
        primary, first = self.clients[number], self.servers[number]
        arguments = ["--cluster-enabled", "yes", "--cluster-port", str(free_port())]
        server = PrivateServer(first.program, first.folder.with_name("replica"), arguments)
        replica = client_of(self.stack.enter_context(server))
        primary.config_set("repl-diskless-sync-delay", 0)
        for other, bus in zip(self.servers, self.buses, strict=True):
            replica.execute_command("CLUSTER", "MEET", "127.0.0.1", other.port, bus)
        name = primary.execute_command("CLUSTER", "MYID")
        eventually(
            lambda: replica.execute_command("CLUSTER", "REPLICATE", name), tolerate=redis.ResponseError
        )
        eventually(lambda: replica.info("replication")["master_link_status"] == "up")
        return replica

    def move_slot(self, key, midway=lambda: None):
        """Moves the key's slot to the next primary, and calls `midway` when one key has gone ahead."""
        old = self.holder(key)
        new = (old + 1) % 3
        source, target = self.clients[old], self.clients[new]
        slot = source.execute_command("CLUSTER", "KEYSLOT", key)
        names = [client.execute_command("CLUSTER", "MYID") for client in self.clients]
        target.execute_command("CLUSTER", "SETSLOT", slot, "IMPORTING", names[old])
        source.execute_command("CLUSTER", "SETSLOT", slot, "MIGRATING", names[new])
        while keys := source.execute_command("CLUSTER", "GETKEYSINSLOT", slot, 1):
            source.migrate("127.0.0.1", self.servers[new].port, keys, 0, 10_000, replace=True)
            midway()
            midway = lambda: None  # noqa: E731 - only the first key is a pause
        for client in (target, source, self.clients[3 - old - new]):
            client.execute_command("CLUSTER", "SETSLOT", slot, "NODE", names[new])


class LossyProxy:
    """Passes everything on, but hangs up in place of the reply to a request that holds `self.marker`."""

    def __init__(self, server):
        self.marker = None
        self.dropped = 0
        self.before_dropping = lambda: None
        self.port = server.port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"redis://127.0.0.1:{self.listener.getsockname()[1]}/0"
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(OSError):
            self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self.listener.accept()[0]
                far, doomed = socket.create_connection(("127.0.0.1", self.port)), threading.Event()
                for ends in ((near, far, True), (far, near, False)):
                    threading.Thread(target=self._pump, args=(*ends, doomed), daemon=True).start()

    def _pump(self, source, sink, requests, doomed):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 20):
                if requests and self.marker and self.marker in data:
                    self.marker = None
                    doomed.set()
                if not requests and doomed.is_set():
                    self.before_dropping()
                    self.dropped += 1
                    break
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
        source.close()


class FussyProxy(LossyProxy):
    """Notes in `faults` each request that a provider's proxy is reported to refuse."""

    def __init__(self, server):
        self.faults, self.longest = set(), 0
        super().__init__(server)

    def _pump(self, source, sink, requests, doomed):
        reader = hiredis.Reader()
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 20):
                reader.feed(data if requests else b"")
                while request := reader.gets():
                    self._inspect(request)
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
        source.close()

    def _inspect(self, request):
        self.longest = max(self.longest, len(request))
        if request[0] == b"EVAL":
            script = re.sub(r"--.*", "", request[1].decode())
            literal = r"redis\.p?call\('\w+', ('\w+', )?KEYS\[\d+\][,)]"
            self.faults.update(re.findall(r"redis\.p?call\(.*", re.sub(literal, "", script)))
