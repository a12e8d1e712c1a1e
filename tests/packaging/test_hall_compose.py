"""Validates the hall's compose file, which needs no engine."""

import json
import os
import shutil
import subprocess

import pytest
import typer

from dealhall.cli import app
from dealhall.cli.hall import DATABASE_VARIABLE
from dealhall.hall.storage.database import database_url
from tests.support.commands import ROOT, program

pytestmark = pytest.mark.packaging

SETTINGS = {"HALL_NAME": "hall.example.org", "HALL_DATABASE_PASSWORD": "a@b:c/d"}


def configured(settings):
    compose = [found] if (found := shutil.which("docker-compose")) else [program("docker"), "compose"]
    words = "--file", "docker/compose.hall.yaml", "--env-file", os.devnull, "config", "--format", "json"
    return subprocess.run(
        [*compose, *words], capture_output=True, text=True, cwd=ROOT, env=os.environ | settings
    )


@pytest.mark.parametrize("name", SETTINGS)
def test_it_has_no_default_for_its_name_or_its_secret(name):
    done = configured(SETTINGS | {name: ""})
    assert done.returncode and name in done.stderr


def test_its_parts_find_each_other_and_only_the_proxy_is_outside():
    done = configured(SETTINGS)
    assert done.returncode == 0, done.stderr
    config = json.loads(done.stdout)
    hall, postgres, caddy = (config["services"][name] for name in ("hall", "postgres", "caddy"))
    command, *words = hall["command"]
    options = typer.main.get_command(app).commands[command].make_context(command, words).params
    assert (options["public_url"], options["trust"]) == ("https://hall.example.org", False)
    assert caddy["command"][-4:] == ["--from", "hall.example.org", "--to", f"hall:{options['port']}"]
    assert str(options["data"]).startswith(hall["volumes"][0]["target"] + "/")
    assert os.path.isfile(os.path.join(hall["build"]["context"], hall["build"]["dockerfile"]))

    ours, theirs, inner = hall["environment"], postgres["environment"], config["networks"]["inner"]
    url = database_url(ROOT, ours[DATABASE_VARIABLE])
    assert (url.host, url.username, url.database) == ("postgres", *[theirs["POSTGRES_USER"]] * 2)
    assert ours["PGPASSWORD"] == theirs["POSTGRES_PASSWORD"] == SETTINGS["HALL_DATABASE_PASSWORD"]
    assert inner["internal"] and ours["FORWARDED_ALLOW_IPS"] == inner["ipam"]["config"][0]["subnet"]
    assert all(list(one["networks"]) == ["inner"] and "ports" not in one for one in (hall, postgres))
    assert hall["cap_drop"] == ["ALL"] and not hall.get("privileged")
