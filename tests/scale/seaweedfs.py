import json
import secrets
from contextlib import suppress

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.scale import programs
from tests.scale.server import LOOPBACK, Server, free_ports

PRIVATE, PUBLIC = "twite", "twite-public"


class SeaweedFS(Server):
    """S3 with two buckets. Anyone may read the public one, so its address stands for a CDN's."""

    def prepare(self):
        names = [
            f"{part}.port{kind}"
            for part in ("s3", "master", "volume", "filer")
            for kind in ("", ".grpc")
        ]
        ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.url = f"http://{LOOPBACK}:{ports['s3.port']}"
        keys = {"accessKey": "twite", "secretKey": secrets.token_hex(16)}
        identities = [
            {"name": "twite", "credentials": [keys], "actions": ["Admin"]},
            {"name": "anonymous", "actions": [f"Read:{PUBLIC}"]},
        ]
        (self.folder / "s3.json").write_text(json.dumps({"identities": identities}))
        self.command = [
            programs.installed("seaweedfs") / "bin" / "weed",
            "server",
            f"-dir={self.folder}",
            f"-ip={LOOPBACK}",
            f"-ip.bind={LOOPBACK}",
            "-master.telemetry=false",
            "-master.peers=none",
            "-master.volumeSizeLimitMB=64",
            "-volume.max=64",
            "-volume.minFreeSpace=64MiB",
            "-filer.localSocket=filer.sock",
            "-s3",
            "-s3.config=s3.json",
            "-s3.localSocket=s3.sock",
            "-s3.port.iceberg=0",
            *(f"-{name}={port}" for name, port in ports.items()),
        ]
        self.settings = {
            "TWITE_S3_ENDPOINT": self.url,
            "TWITE_S3_REGION": "us-east-1",
            "TWITE_S3_ACCESS_KEY": keys["accessKey"],
            "TWITE_S3_SECRET_KEY": keys["secretKey"],
            "TWITE_S3_BUCKET": PRIVATE,
            "TWITE_S3_PUBLIC_BUCKET": PUBLIC,
            "TWITE_MEDIA_URL": f"{self.url}/{PUBLIC}",
        }
        self.client = boto3.client(
            "s3",
            endpoint_url=self.url,
            region_name="us-east-1",
            aws_access_key_id=keys["accessKey"],
            aws_secret_access_key=keys["secretKey"],
            config=Config(retries={"total_max_attempts": 1}, proxies={}),
        )

    def is_ready(self):
        with suppress(BotoCoreError, ClientError):
            made = {each["Name"] for each in self.client.list_buckets()["Buckets"]}
            for bucket in (PRIVATE, PUBLIC):
                if bucket not in made:
                    self.client.create_bucket(Bucket=bucket)
                self.client.put_object(Bucket=bucket, Key="ready", Body=b"ready" * 1000)
                self.client.delete_object(Bucket=bucket, Key="ready")
            return True

    def names(self, bucket):
        listed = self.client.list_objects_v2(Bucket=bucket).get("Contents", [])
        return sorted(each["Key"] for each in listed if not each["Key"].endswith("/"))

    def empty(self):
        for bucket in (PRIVATE, PUBLIC):
            for name in self.names(bucket):
                self.client.delete_object(Bucket=bucket, Key=name)
