"""Putting measured tables into the page beside each benchmark."""

import re
from pathlib import Path

BENCHMARKS = Path(__file__).parent


def table(header, rows):
    lines = [header, [":--"] + ["--:"] * (len(header) - 1), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def publish(benchmark, name, text):
    """Print the text, and put it between the two markers of that name in the benchmark's README."""
    print(f"\n{name}\n\n{text}", flush=True)
    path, marker = BENCHMARKS / benchmark / "README.md", f"<!-- {name} -->"
    between = re.compile(f"{marker}.*{marker}", re.DOTALL)
    page = path.read_text(encoding="utf-8")
    filled, places = between.subn(lambda _: f"{marker}\n{text}\n{marker}", page)
    if not places:
        raise LookupError(f"{path} has no pair of markers {marker}")
    path.write_text(filled, encoding="utf-8")


def metric_table(header, names, columns):
    return table(header, zip((f"`{name}`" for name in names), *columns, strict=True))
