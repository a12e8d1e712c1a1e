"""Builds and runs the image with buildah, on a Debian base made here, and validates the compose file."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from dealhall.study.loading import load_study
from tests.support.commands import ROOT, program

pytestmark = [pytest.mark.packaging, pytest.mark.patient]


def output(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def test_the_image_plays_a_study_as_a_user_who_is_not_root(tmp_path):
    if os.geteuid() != 0:
        pytest.skip("debootstrap needs root")
    storage = ["--storage-driver", "vfs", "--root", tmp_path / "images", "--runroot", tmp_path / "state"]
    buildah, rootfs, wheels = [program("buildah"), *storage], tmp_path / "rootfs", tmp_path / "wheels"
    output(program("debootstrap"), "--variant=minbase", "--include=python3,python3-venv", "bookworm", rootfs)
    output(*buildah, "add", base := output(*buildah, "from", "scratch"), rootfs, "/")
    output(*buildah, "commit", "--rm", base, "localhost/base")
    for_bookworm = ["--python-version", "3.11", "--only-binary", ":all:"]
    wanted = "hatchling", "plotly", ".[postgres]"
    output(sys.executable, "-m", "pip", "download", *for_bookworm, "--dest", wheels, *wanted)

    settings = ["BASE=localhost/base", "PIP_NO_INDEX=1", "PIP_FIND_LINKS=/wheels"]
    flags = ["--isolation", "chroot", "--pull-never", "--volume", f"{wheels}:/wheels:ro"]
    flags += [word for setting in settings for word in ("--build-arg", setting)]
    output(*buildah, "build", *flags, "--file", "docker/Dockerfile", "--tag", "localhost/dealhall", ".")
    config = json.loads(output(*buildah, "inspect", "localhost/dealhall"))["OCIv1"]["config"]
    inside = [*buildah, "run", "--isolation", "chroot", output(*buildah, "from", "localhost/dealhall"), "--"]
    assert output(*inside, "id", "-u") == "1883"
    output(*inside, "python3", "-c", "import psycopg")
    assert "Report: " in output(*inside, *config["Entrypoint"], "run", "freight", "--blocks", 2, "--out", "a")
    assert "Verified: 180 episodes" in output(*inside, *config["Entrypoint"], "replay", "a", "--verify")
    shutil.rmtree(tmp_path, ignore_errors=True)  # Gigabytes, since this storage driver shares nothing.


def test_the_compose_file_is_valid_and_names_files_and_seats_that_exist():
    compose = [found] if (found := shutil.which("docker-compose")) else [program("docker"), "compose"]
    services = json.loads(output(*compose, "--file", "docker/compose.yaml", "config", "--format", "json"))[
        "services"
    ]
    hub, broker = services.pop("hub"), services.pop("mosquitto")
    assert os.path.isfile(os.path.join(hub["build"]["context"], hub["build"]["dockerfile"]))
    assert all(
        os.path.isfile(v["source"]) for v in (*hub["volumes"], *broker["volumes"]) if v["type"] == "bind"
    )
    seats = {
        e.name: f"DEALHALL_TOKEN_{e.name}_{e.role}".upper()
        for e in load_study(ROOT / "docker/study.toml").study.agents
    }
    tokens = {name: service["environment"]["DEALHALL_TOKEN"] for name, service in services.items()}
    assert tokens == {name: hub["environment"][variable] for name, variable in seats.items()}
