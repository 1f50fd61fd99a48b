"""A real S3 store: conda-forge's SeaweedFS, installed into the cache on first use."""

import json
import os
import subprocess
from pathlib import Path

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from botocore.session import Session

from queueloop.runtime.conda_forge import Package, ensure_installed
from queueloop.runtime.downloads import default_cache
from tests.support.project import wait_until
from tests.support.redis_process import free_ports

BUCKET, KEY, SECRET = "tests", "dummy-key", "dummy-secret"
_PARTS = ("master", "volume", "filer", "s3")
# With these and an endpoint, a client reads no file of the user's and asks no other host.
AWS_ENV = {
    "AWS_ACCESS_KEY_ID": KEY,
    "AWS_SECRET_ACCESS_KEY": SECRET,
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "BOTO_CONFIG": os.devnull,
    "AWS_DEFAULT_REGION": "us-east-1",
}


def weed_program():
    package = Package("SeaweedFS", "seaweedfs >=4.18", "bin/weed", "run the other tests")
    return ensure_installed(package, default_cache(), lambda _: None)


def isolate_aws(patch):
    """`patch` is a pytest.MonkeyPatch."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        patch.delenv(name)
    for name, value in AWS_ENV.items():
        patch.setenv(name, value)


class Seaweed:
    """Call `isolate_aws` first."""

    def __init__(self, folder, host="127.0.0.1"):
        folder.mkdir(exist_ok=True)
        self._folder = folder
        user = {"name": "tests", "credentials": [{"accessKey": KEY, "secretKey": SECRET}]}
        (folder / "users.json").write_text(json.dumps({"identities": [user | {"actions": ["Admin"]}]}))
        names = [f"{part}.port{kind}" for part in _PARTS for kind in ("", ".grpc")]
        ports = dict(zip(names, free_ports(len(names), host), strict=True))
        self._flags = ports | {
            "ip": host,
            "ip.bind": host,
            "dir": folder,
            "master.telemetry": "false",
            "master.electionTimeout": "1s",
            "master.volumeSizeLimitMB": 256,
            "volume.max": 32,
            "volume.minFreeSpace": 0,
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.config": "users.json",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
        }
        self.endpoint = f"http://{host}:{ports['s3.port']}"
        self.client = Session().create_client(
            "s3", endpoint_url=self.endpoint, config=Config(retries={"total_max_attempts": 1})
        )

    def url(self, prefix, bucket=BUCKET):
        return f"s3://{bucket}/{prefix}?endpoint={self.endpoint}"

    def keys(self, prefix):
        listed = self.client.list_objects_v2(Bucket=BUCKET, Prefix=prefix)
        return [entry["Key"] for entry in listed.get("Contents", ())]

    def __enter__(self):
        with (self._folder / "log").open("wb") as log:
            command = [weed_program(), "server", *(f"-{name}={value}" for name, value in self._flags.items())]
            self.process = subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log)
        try:
            wait_until(self._stores, timeout=120)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        for part in _PARTS:  # no flag moves these
            Path(f"/tmp/seaweedfs-{part}-grpc-{self._flags[f'{part}.port.grpc']}.sock").unlink(
                missing_ok=True
            )

    def _stores(self):
        assert self.process.poll() is None, (self._folder / "log").read_text()[-2000:]
        try:
            if not self.client.list_buckets()["Buckets"]:
                self.client.create_bucket(Bucket=BUCKET)
            return self.client.put_object(Bucket=BUCKET, Key="ready", Body=b"x" * 4096)
        except (BotoCoreError, ClientError):
            return False
