"""Blobs in an S3 bucket. Only plain object calls are used, which every compatible store has."""

import errno
import os
import re
import threading
import time
from collections.abc import Callable, Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote

from queueloop.errors import BatchStop, UsageError

_KEY_VARS = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
_RETRY_SECONDS = 10
_DELETE_THREADS = 8
_client_lock = threading.Lock()


class S3Store:
    def __init__(self, url: SplitResult, batch: str) -> None:
        options = dict(parse_qsl(url.query, keep_blank_values=True))
        self._endpoint, self._region = options.pop("endpoint", None), options.pop("region", None)
        if "@" in url.netloc or ":" in url.netloc or "@" in (self._endpoint or ""):
            raise UsageError(f"blob_url: give s3://BUCKET/PREFIX?endpoint=URL, and the keys in {_KEY_VARS}.")
        if not re.fullmatch(r"[\w.-]+", url.netloc, re.ASCII):
            raise UsageError("blob_url: name a bucket, as in s3://BUCKET/PREFIX.")
        if options:
            raise UsageError("blob_url: the only options are endpoint and region.")
        if self._endpoint is not None and not re.match(r"https?://[^/]", self._endpoint):
            raise UsageError("blob_url: the endpoint must begin with http:// or https://.")
        self._bucket = url.netloc
        self._prefix = f"{unquote(url.path).strip('/')}/{batch}/".lstrip("/")
        self._label = f"s3://{url.netloc}{url.path}" + (f" at {self._endpoint}" if self._endpoint else "")

    def write(self, name: str, content: bytes) -> None:
        self._request("put_object", Key=self._prefix + name, Body=content)

    def touch(self, name: str) -> bool:
        key = self._prefix + name
        # A copy onto itself renews an object's time without sending it again.
        source = {"Bucket": self._bucket, "Key": key}
        return self.size(name) is not None and bool(
            self._request("copy_object", Key=key, CopySource=source, MetadataDirective="REPLACE")
        )

    def size(self, name: str) -> int | None:
        found = self._request("head_object", Key=self._prefix + name)
        return None if found is None else int(found["ContentLength"])

    def read(self, name: str) -> bytes:
        found = self._request("get_object", Key=self._prefix + name)
        if found is None:
            raise FileNotFoundError(errno.ENOENT, f"it is not in {self._label}")
        content: bytes = found["Body"]
        return content

    def names(self) -> Iterator[str]:
        return (key.rpartition("/")[2] for keys in self._key_pages() for key in keys)

    def sweep(self, keep: Container[str], older_than: float) -> None:
        def delete_if_old(key: str) -> None:
            # Check the age right before deleting, as a `put` may have renewed the object. Ages go by the
            # store's own clock, which counts whole seconds.
            if found := self._request("head_object", Key=key):
                now = parsedate_to_datetime(found["ResponseMetadata"]["HTTPHeaders"]["date"])
                if (now - found["LastModified"]).total_seconds() - 1 >= time.time() - older_than:
                    self._request("delete_object", Key=key)

        self._for_each_key(lambda key: None if key.rpartition("/")[2] in keep else delete_if_old(key))

    def delete_all(self) -> None:
        self._for_each_key(lambda key: self._request("delete_object", Key=key))

    def _for_each_key(self, act: Callable[[str], object]) -> None:
        with ThreadPoolExecutor(_DELETE_THREADS) as threads:
            for keys in self._key_pages():
                list(threads.map(act, keys))

    def _key_pages(self) -> Iterator[list[str]]:
        more: dict[str, str] = {}
        while True:
            page = self._request("list_objects_v2", Prefix=self._prefix, **more)
            yield [entry["Key"] for entry in page.get("Contents", ())]
            if not page.get("IsTruncated"):
                return
            more = {"ContinuationToken": page["NextContinuationToken"]}

    def _request(self, operation: str, **args: Any) -> Any:
        """Returns None if the object does not exist."""
        from botocore.exceptions import BotoCoreError, ClientError
        from urllib3.exceptions import HTTPError

        try:
            with _client_lock:
                client = _client(self._endpoint, self._region)
            response = getattr(client, operation)(Bucket=self._bucket, **args)
            return response | {"Body": response["Body"].read()} if "Body" in response else response
        except ClientError as error:
            code = error.response.get("Error", {}).get("Code")
            if code in ("404", "NoSuchKey") and operation not in ("put_object", "list_objects_v2"):
                return None
            raise self._response_error(code, error.response["ResponseMetadata"]["HTTPStatusCode"]) from error
        except (BotoCoreError, HTTPError, OSError, ValueError) as error:
            raise self._connection_error(error) from error

    def _response_error(self, code: str | None, status: int) -> BatchStop:
        """Leaves out the store's message, which may quote the key."""
        store = f"The blob store {self._label}"
        if code == "NoSuchBucket":
            return BatchStop("storage", f"{store} has no such bucket. Create it, or correct blob_url.")
        if status in (401, 403) or code in ("ExpiredToken", "InvalidToken"):
            _client.cache_clear()  # so that a corrected credentials file is read
            advice = f"Check {_KEY_VARS}, and that they may list, read, write and delete there."
            return BatchStop("storage", f"{store} refused the key ({code}). {advice}")
        retry_in = _RETRY_SECONDS if status == 429 or status >= 500 else None
        return BatchStop("storage", f"{store} refused a request ({code}, HTTP {status}).", retry_in)

    def _connection_error(self, error: Exception) -> BatchStop:
        from botocore.exceptions import NoCredentialsError, SSLError

        store = f"The blob store {self._label}"
        if isinstance(error, NoCredentialsError):
            _client.cache_clear()
            return BatchStop("storage", f"{store} needs a key. Set {_KEY_VARS}.")
        if isinstance(error, SSLError):
            return BatchStop(
                "storage", f"{store} failed the TLS handshake. For a private CA, set AWS_CA_BUNDLE."
            )
        # Only the type: the message may quote an invalid header, such as a token with a newline in it.
        return BatchStop("storage", f"{store} cannot be reached ({type(error).__name__}).", _RETRY_SECONDS)


@cache
def _client(endpoint: str | None, region: str | None) -> Any:
    from botocore.config import Config
    from botocore.session import Session

    session = Session()
    if endpoint or os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL"):
        # An IAM role is of no use for a store outside AWS, and looking one up outside AWS hangs.
        session.get_component("credential_provider").remove("iam-role")
    config = Config(
        connect_timeout=5,
        read_timeout=20,
        retries={"mode": "standard", "total_max_attempts": 3},
        max_pool_connections=64,
        # Many compatible stores refuse the newer checksums.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    return session.create_client("s3", endpoint_url=endpoint, region_name=region, config=config)
