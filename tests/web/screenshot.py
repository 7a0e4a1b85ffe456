"""Retakes docs/images/dashboard.png from the simulated demo: `python -m tests.web.screenshot`."""

import io
from pathlib import Path

from PIL import Image

from tests.support.browser import chromium, settled
from tests.support.processes import SITECAST, answering, environment, free_port

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "dashboard.png"


def main():
    port = free_port()
    demo = answering([SITECAST, "demo", "--port", str(port)], port, env=environment(now="2025-07-15T08:10Z"))
    with demo, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 900}, device_scale_factor=1.5)
        page.goto(f"http://127.0.0.1:{port}/#/site/sim-valley")
        last = settled(page).locator("#why").bounding_box()
        shown = {"x": 0, "y": 0, "width": 1280, "height": last["y"] + last["height"] + 15}
        picture = Image.open(io.BytesIO(page.screenshot(full_page=True, clip=shown)))
    picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        PICTURE, optimize=True
    )


if __name__ == "__main__":
    main()
