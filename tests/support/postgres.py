"""A real PostgreSQL server, on a Unix socket in a temporary folder."""

import glob
import os
import shutil
import subprocess
import tempfile
import uuid

import psycopg
import pytest


class Postgres:
    def __enter__(self):
        found = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
        if not found:
            pytest.skip("PostgreSQL is not installed")
        self._programs, self._folder = os.path.dirname(found), tempfile.mkdtemp(prefix="pg")
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--auth=trust", "--username=unrot", "--encoding=UTF8", "--no-sync")
        options = f"-k {self._folder} -c listen_addresses= -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "-o", options, "-l", f"{self._folder}/log")
        return self

    def __exit__(self, *error):
        self._run("pg_ctl", "stop", "--mode=immediate")
        shutil.rmtree(self._folder)

    def _run(self, program, *words):
        command = [f"{self._programs}/{program}", "-D", f"{self._folder}/data", *words]
        subprocess.run(command, user=self._user, cwd="/", check=True, stdout=subprocess.DEVNULL)

    def new_database(self):
        name = f"db{uuid.uuid4().hex}"
        with psycopg.connect(host=self._folder, user="unrot", dbname="postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"postgresql://unrot@/{name}?host={self._folder}"
