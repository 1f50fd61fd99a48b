"""A master, two replicas and three Sentinels on loopback, all with a password and TLS from a private CA."""

import contextlib
import subprocess
from urllib.parse import quote

import redis
import trustme
from redis.backoff import NoBackoff
from redis.retry import Retry

from queueloop.runtime.downloads import default_cache
from queueloop.runtime.embedded_redis.server import redis_program
from tests.support.project import wait_until
from tests.support.redis_process import free_ports

PASSWORD = "hunter2;/@?%:,"
HOST = "127.0.0.1"


class Group:
    def __init__(self, folder):
        self._folder = folder
        self.processes = {}
        ports = free_ports(6)
        self.servers, self.sentinels = ports[:3], ports[3:]
        authority, self.ca = trustme.CA(), folder / "ca.pem"
        authority.cert_pem.write_to_path(self.ca)
        authority.issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")

    def url(self, master="main", password=PASSWORD):
        places = ",".join(f"{HOST}:{port}" for port in self.sentinels)
        return f"rediss+sentinel://:{quote(password, safe='')}@{places}/{master}/2?ssl_ca_certs={self.ca}"

    def direct_url(self, password=PASSWORD):
        return f"rediss://:{quote(password, safe='')}@{HOST}:{self.master()}/1?ssl_ca_certs={self.ca}"

    def ask(self, port, *command):
        tls = {"ssl": True, "ssl_ca_certs": str(self.ca), "retry": Retry(NoBackoff(), 0)}
        with redis.Redis(HOST, port, password=PASSWORD, decode_responses=True, **tls) as client:
            return client.execute_command(*command)

    def master(self):
        return int(self.ask(self.sentinels[-1], "SENTINEL", "GET-MASTER-ADDR-BY-NAME", "main")[1])

    def is_whole(self):
        """Every Sentinel knows the others, and two replicas that follow the master."""
        with contextlib.suppress(redis.ConnectionError):
            master = self.master()
            return all(
                len(self.ask(port, "SENTINEL SENTINELS", "main")) == 2
                and [
                    (replica["master-link-status"], int(replica["master-port"]))
                    for replica in self.ask(port, "SENTINEL SLAVES", "main")
                ]
                == [("ok", master)] * 2
                for port in self.sentinels
            )
        return False

    def __enter__(self):
        first = self.servers[0]
        try:
            for port in self.servers:
                keeping = ["appendonly yes", "appendfsync always", "min-replicas-to-write 1"]
                following = [f"replicaof {HOST} {first}"] if port != first else []
                self._start(
                    port, [*keeping, "repl-diskless-sync-delay 0", f'masterauth "{PASSWORD}"', *following]
                )
            wait_until(self._is_in_step)
            watching = [
                f"sentinel monitor main {HOST} {first} 2",
                f'sentinel auth-pass main "{PASSWORD}"',
                "sentinel down-after-milliseconds main 2000",
                "sentinel failover-timeout main 4000",
            ]
            for port in self.sentinels:
                self._start(port, watching, "--sentinel")
            wait_until(self.is_whole)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in self.processes.values():
            process.kill()
            process.wait()

    def _is_in_step(self):
        with contextlib.suppress(redis.ConnectionError):
            return len(self.ask(self.servers[0], "ROLE")[2]) == 2
        return False

    def _start(self, port, lines, *flags):
        folder, pem = self._folder / str(port), self._folder / "server.pem"
        folder.mkdir()
        tls = [f"tls-cert-file {pem}", f"tls-key-file {pem}", f"tls-ca-cert-file {self.ca}"]
        tls += [f"tls-port {port}", "port 0", "tls-replication yes", "tls-auth-clients no"]
        common = [f"bind {HOST}", f"dir {folder}", "logfile log", f'requirepass "{PASSWORD}"']
        (folder / "redis.conf").write_text("\n".join([*common, *tls, *lines, ""]))
        program = redis_program(default_cache(), lambda _: None)
        self.processes[port] = subprocess.Popen([program, folder / "redis.conf", *flags])
