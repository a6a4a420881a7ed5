"""What must hold of any page."""

from axe_playwright_python.sync_playwright import Axe

WIDTHS = (320, 375, 480, 620, 660, 681, 720, 760, 800, 840, 900, 1024, 1400)


def overflowing(page):
    """By width, the boxes whose content sticks out."""
    found = {}
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        found[width] = page.evaluate(
            """[document.documentElement, ...document.querySelectorAll('.table, .matrix td')]
                .filter(box => box.scrollWidth > box.clientWidth + 1)
                .map(box => box.innerText.slice(0, 80))"""
        )
    return {width: boxes for width, boxes in found.items() if boxes}


def violations(page):
    found = Axe().run(page).response["violations"]
    return [(each["id"], each["nodes"][0]["html"][:200]) for each in found]
