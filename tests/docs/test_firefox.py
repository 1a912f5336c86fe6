"""The site's mathematics in Firefox, whose MathML is not Chromium's."""

import json
import queue
import shutil
import subprocess
import threading
from functools import partial
from http.server import ThreadingHTTPServer

import pytest

from tests.docs.conftest import QuietHandler

pytestmark = pytest.mark.slow

PROBE = """<!doctype html><iframe width="360" height="640"></iframe><script type="module">
const frame = document.querySelector("iframe"), seen = {};
for (const path of PATHS) {
  await new Promise(loaded => Object.assign(frame, {onload: loaded, src: path}));
  const page = frame.contentDocument, box = part => part.getBoundingClientRect();
  await page.fonts.load('1em "STIX Two Math"');
  const scripts = [...page.querySelectorAll(".equation msub")].filter(part => box(part).width);
  seen[path] = {
    lowered: scripts.map(({children: [base, low]}) => box(low).bottom > box(base).bottom - 4
      && box(low).left >= box(base).left && box(low).height > 0),
    font: page.fonts.check('1em "STIX Two Math"'),
    width: page.documentElement.scrollWidth,
  };
}
fetch("/", {method: "POST", body: JSON.stringify(seen)});
</script>"""


def test_mathematics_is_typeset_and_fits_a_phone(site, tmp_path):
    firefox = shutil.which("firefox-esr") or pytest.skip("Firefox isn't installed")
    paths = [
        "/deep-rl/",
        "/family/",
        *(f"/algorithms/{p.name}/" for p in site.glob("algorithms/*")),
    ]
    (site / "probe.html").write_text(PROBE.replace("PATHS", json.dumps(paths)))
    reports = queue.Queue()

    class Handler(QuietHandler):
        def do_POST(self):
            if self.path == "/":
                reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # As its proxy, this server refuses whatever Firefox would ask of other hosts.
        host, port = server.server_address
        proxy = {"type": 1, "http": host, "http_port": port, "ssl": host, "ssl_port": port}
        lines = (f'user_pref("network.proxy.{k}", {json.dumps(v)});' for k, v in proxy.items())
        (tmp_path / "user.js").write_text("\n".join(lines))
        command = [firefox, "--headless", "--profile", tmp_path, f"http://{host}:{port}/probe.html"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as browser:
            try:
                seen = reports.get(timeout=180)
            finally:
                browser.terminate()
                server.shutdown()
    assert list(seen) == paths
    for path, page in seen.items():
        assert (set(page["lowered"]), page["font"], page["width"] <= 360) == ({True}, True, True), (
            path
        )
