"""Runs the manual's examples and refreshes their output and pictures.

Each `python` block of a page runs in one namespace. A `text` block straight after it holds what
it prints. The tests check that running this script would change nothing.
"""

import contextlib
import io
import os
import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parent.parent
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n.*?^```\n)?", re.DOTALL | re.MULTILINE)


def refreshed(page: Path) -> str:
    """The page with today's output. Pictures go to the working directory."""
    namespace: dict[str, object] = {"__name__": "example"}

    def run(example: re.Match[str]) -> str:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(compile(example[1], page.name, "exec"), namespace)
        output = f"\n```text\n{printed.getvalue()}```\n" if printed.getvalue() else ""
        if "timeit" in example[1]:  # What it prints depends on the machine.
            output = ""
        return f"```python\n{example[1]}```\n{output}"

    plt.switch_backend("agg")
    text = EXAMPLE.sub(run, page.read_text("utf-8"))
    plt.close("all")
    return text


if __name__ == "__main__":
    os.chdir(DOCS / "images")
    for each in PAGES:
        each.write_text(refreshed(each), "utf-8")
