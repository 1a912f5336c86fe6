"""The built site, served on localhost, and headless Chromium to open it."""

import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from tests.docs.samples import ROOT


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A strict build, from a copy of the sources."""
    root = tmp_path_factory.mktemp("site")
    shutil.copytree(ROOT / "docs", root / "docs", ignore=shutil.ignore_patterns("generated"))
    shutil.copy(ROOT / "mkdocs.yml", root)
    for folder in "reference", "tests":
        (root / folder).symlink_to(ROOT / folder)
    environment = os.environ | {"NO_MKDOCS_2_WARNING": "1"}
    for command in (["docs.generators"], ["mkdocs", "build", "--strict"]):
        subprocess.run([sys.executable, "-m", *command], cwd=root, env=environment, check=True)
    return root / "site"


@pytest.fixture(scope="session")
def address(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="session")
def chromium():
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    return found or pytest.skip("Chromium isn't installed: the site wasn't opened")


@pytest.fixture(scope="module")
def new_page(chromium, address):
    """Opens tabs whose `troubles` list errors and outside requests. Those are never sent."""

    def new_page(**settings):
        page = browser.new_page(
            base_url=address, **{"viewport": {"width": 1280, "height": 800}} | settings
        )
        page.troubles = troubles = []
        page.on("console", lambda m: m.type == "error" and troubles.append((m.text, m.location)))
        page.on("pageerror", lambda error: troubles.append(error))
        page.route(
            lambda url: not url.startswith(f"{address}/"),
            lambda route: (troubles.append(route.request.url), route.abort()),
        )
        return page

    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        yield new_page
