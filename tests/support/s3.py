"""A real S3 server, SeaweedFS, on loopback."""

import json
import shutil
import subprocess
from contextlib import contextmanager, suppress

import httpx
import pytest
from obstore.exceptions import BaseError
from obstore.store import S3Store

from tests.support.processes import eventually, free_port

KEY_ID, SECRET, REGION = "test-key-id", "test-secret-key", "us-east-1"
_PARTS = ("master", "volume", "filer", "s3")


def client_settings(port):
    """With an endpoint, a region and keys given, a client has no reason to ask any other address."""
    return {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_REGION": REGION,
        "AWS_ACCESS_KEY_ID": KEY_ID,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_METADATA_ENDPOINT": f"http://127.0.0.1:{port}",
        "NO_PROXY": "127.0.0.1",
    }


def _takes_a_write(port, bucket):
    """It answers some seconds before it can store."""
    given = {
        "endpoint": f"http://127.0.0.1:{port}",
        "region": REGION,
        "access_key_id": KEY_ID,
        "secret_access_key": SECRET,
    }
    options = {"client_options": {"allow_http": True, "timeout": "2s"}, "retry_config": {"max_retries": 0}}
    with suppress(BaseError):
        return S3Store(bucket, config=given, **options).put("ready", b"yes")
    return None


@contextmanager
def running_s3(folder, bucket):
    """Gives its port."""
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS is not installed; conda-forge's seaweedfs brings it")
    identity = {"name": "test", "credentials": [{"accessKey": KEY_ID, "secretKey": SECRET}]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity | {"actions": ["Read", "Write", "List"]}]}))
    ports = {f"{part}.port{kind}": free_port() for part in _PARTS for kind in ("", ".grpc")}
    command = [
        *("weed", f"-logdir={folder}", "server", f"-dir={folder}", "-s3", f"-s3.config={folder}/s3.json"),
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1", "-master.telemetry=false"),
        *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock", "-s3.port.iceberg=0", "-s3.iam=false"),
        *("-master.volumeSizeLimitMB=16", "-master.electionTimeout=1s", "-volume.max=100", "-volume.minFreeSpace=0"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    with (folder / "log").open("w") as log, httpx.Client(trust_env=False) as client:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        try:
            first_file = f"http://127.0.0.1:{ports['filer.port']}/buckets/{bucket}/readme"
            eventually(lambda: process.poll() is not None or client.put(first_file, content=b"test").is_success)
            assert process.poll() is None, (folder / "log").read_text()
            eventually(lambda: _takes_a_write(ports["s3.port"], bucket))
            yield ports["s3.port"]
        finally:
            process.kill()
            process.wait()
