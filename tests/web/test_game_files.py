"""What a site serves of a game's package, and what a game's modules may import."""

import json
import re
from dataclasses import replace
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from dealhall.base.errors import UserError
from dealhall.protocol.registry import own_games
from dealhall.web import game_files
from dealhall.web.site import STATIC
from tests.support.commands import ROOT
from tests.support.viewers import begin_journal, viewing


def get(link, path):
    try:
        with urlopen(link.partition("/#")[0] + path) as answer:
            return answer.status, answer.headers, answer.read()
    except HTTPError as error:
        with error:
            return error.code, error.headers, b""


@pytest.mark.parametrize("game", own_games())
def test_a_games_static_folder_is_served_under_the_sites_policy_and_no_more_of_it(game, tmp_path):
    begin_journal(tmp_path, game).close()
    with viewing(tmp_path) as link:
        policy = get(link, "/")[1]["content-security-policy"]
        urls = json.loads(get(link, f"/games/{game}")[2])
        assert urls.keys() == {"page", "panels"}
        for part, url in urls.items():
            _, headers, body = get(link, url)
            assert body == (own_games()[game].folder / getattr(own_games()[game], part)).read_bytes()
            assert (headers["content-security-policy"], headers.get_content_subtype()) == (
                policy,
                "javascript",
            )
        for path in ("manifest.py", "static/../manifest.py", "static/%2e%2e/manifest.py", "static/"):
            assert get(link, f"/games/{game}/{path}")[0] == 404


def test_a_game_that_is_not_installed_has_no_parts(tmp_path):
    begin_journal(tmp_path, "auction").close()
    with viewing(tmp_path) as link:
        assert json.loads(get(link, "/games/auction")[2]) == {}


@pytest.mark.parametrize("path", ["manifest.py", "static/../manifest.py", "static/missing.js", "static"])
def test_a_page_that_is_not_in_the_static_folder_is_refused(path, monkeypatch):
    monkeypatch.setattr(
        game_files, "manifests", lambda: {"freight": replace(own_games()["freight"], page=path)}
    )
    with pytest.raises(UserError, match=f"page, '{path}', is not a file in .*static"):
        game_files.game_routes("freight")


def test_games_import_only_their_own_modules_and_the_stable_ones():
    modules = [*ROOT.glob("dealhall/games/*/static/**/*.js"), *ROOT.glob("examples/*/*/static/**/*.js")]
    imported = {name for module in modules for name in re.findall(r' from "(.+)";', module.read_text())}
    stable = {f"/static/for-games/{module.name}" for module in STATIC.glob("for-games/*.js")}
    assert {name for name in imported if not name.startswith("./")} == stable
