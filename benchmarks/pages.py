"""Putting measured tables into the docs."""

import re
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"


def table(header, rows):
    lines = [header, [":--"] + ["--:"] * (len(header) - 1), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def publish(page, name, text):
    """Print the text, and put it between the page's two markers of that name."""
    print(f"\n{name}\n\n{text}", flush=True)
    path, marker = DOCS / page, f"<!-- {name} -->"
    between = re.compile(f"{marker}.*{marker}", re.DOTALL)
    filled = between.sub(lambda _: f"{marker}\n{text}\n{marker}", path.read_text(encoding="utf-8"))
    path.write_text(filled, encoding="utf-8")


def metric_table(header, names, columns):
    return table(header, zip((f"`{name}`" for name in names), *columns, strict=True))
