"""What the owner of a deployment's database, disk or bucket can do behind its back."""

import shutil
import sqlite3
from contextlib import closing

import psycopg

from bezial import Client


def operator(deployment):
    return Client(deployment.address, token=deployment.credential, timeout=120)


def alter_log(deployment, space, *statements):
    """Runs SQL on the table `entries`, past its triggers. IN_SPACE stands for the rows of that space."""
    statements = [statement.replace("IN_SPACE", f"space = '{space}'") for statement in statements]
    if deployment.kind == "production":
        with psycopg.connect(deployment.owner_url) as connection:
            connection.execute("SET search_path = bezial; SET session_replication_role = replica")
            for statement in statements:
                connection.execute(statement)
        return
    with closing(sqlite3.connect(deployment.data_dir / "audit/audit.db", timeout=60)) as connection:
        triggers = dict(connection.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'"))
        drops = [f"DROP TRIGGER {name}" for name in triggers]
        connection.executescript(
            ";".join(["BEGIN IMMEDIATE", *drops, *statements, *triggers.values(), "COMMIT"])
        )


class Folder:
    """One space's part of the embedded storage."""

    def __init__(self, deployment, space):
        self._root = deployment.data_dir / "storage/spaces" / space

    def replace(self, old, new):
        [file] = [file for file in self._root.rglob("*") if file.is_file() and old in file.read_bytes()]
        file.write_bytes(file.read_bytes().replace(old, new))

    def clear(self):
        shutil.rmtree(self._root)


class Bucket:
    """One space's part of the bucket."""

    def __init__(self, deployment, space, s3_server):
        self._client, self._name, self._prefix = s3_server.client(), deployment.bucket, f"spaces/{space}/"

    def replace(self, old, new):
        objects = {
            key: self._client.get_object(Bucket=self._name, Key=key)["Body"].read() for key in self._keys()
        }
        [key] = [key for key, data in objects.items() if old in data]
        self._client.put_object(Bucket=self._name, Key=key, Body=objects[key].replace(old, new))

    def clear(self):
        for key in self._keys():
            self._client.delete_object(Bucket=self._name, Key=key)

    def _keys(self):
        listing = self._client.list_objects_v2(Bucket=self._name, Prefix=self._prefix)
        return [item["Key"] for item in listing["Contents"]]
