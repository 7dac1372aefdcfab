"""Runs concordant beside its peers and writes the tables and a chart."""

import argparse
import os
import platform
from functools import partial
from importlib.metadata import version
from pathlib import Path

from tqdm import tqdm

from . import (
    cohorts,
    counts,
    coverage,
    detail,
    distributed,
    internal,
    labels,
    memory,
    models,
    options,
    planning,
    pooling,
    roc,
    scale,
    screening,
    sizes,
    strata,
    thin_sides,
    validation,
    validity,
    workflows,
)
from .timing import Settings

SUITES = {
    "cohorts": cohorts.headline,
    "days": cohorts.statistics,
    "sizes": sizes.run,
    "options": options.run,
    "labels": labels.run,
    "models": models.run,
    "roc": roc.run,
    "detail": detail.run,
    "validation": validation.run,
    "strata": strata.run,
    "counts": counts.run,
    "workflows": workflows.run,
    "scale": scale.run,
    "memory": memory.run,
    "coverage": coverage.run,
    "probabilities": coverage.of_probabilities,
    "validity": validity.run,
    "internal": internal.run,
    "pooling": pooling.run,
    "planning": planning.run,
    "thin": thin_sides.run,
    "shortfalls": partial(thin_sides.run, listed=thin_sides.shortfalls),
    "screening": screening.run,
    "paired": coverage.paired_test,
    "dask": distributed.run,
    "beyond": distributed.beyond_memory,
}
ON_DASK = ("dask", "beyond")
DOCS = Path(__file__).parent.parent / "docs"
PACKAGES = ("numpy", "fast-cindex", "survival", "lifelines", "scikit-survival", "dask")


def publish(name: str, text: str) -> None:
    """Replaces the suite's block in the manual."""
    start, end = f"<!-- {name} -->\n", "<!-- end -->"
    (page,) = (each for each in DOCS.glob("*.md") if start in each.read_text("utf-8"))
    before, rest = page.read_text("utf-8").split(start)
    page.write_text(f"{before}{start}{text}\n{rest[rest.index(end) :]}", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "suites", nargs="*", help=f"of {', '.join(SUITES)}; by default all but those on Dask"
    )
    parser.add_argument("--out", type=Path, default=Path("build/benchmarks"))
    parser.add_argument("--publish", action="store_true", help="update the manual")
    parser.add_argument("--max-rows", type=float, default=float("inf"), help="shrink larger inputs")
    request = parser.parse_args()
    if unknown := set(request.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")

    request.out.mkdir(parents=True, exist_ok=True)
    settings = Settings(request.max_rows, DOCS / "images" if request.publish else request.out)
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    print(f"{os.cpu_count()} CPUs, Python {platform.python_version()}, {versions}")
    for name in request.suites or [suite for suite in SUITES if suite not in ON_DASK]:
        lines = []
        for line in tqdm(SUITES[name](settings), desc=name, unit=" rows", disable=None):
            tqdm.write(line)
            lines.append(line)
        (request.out / f"{name}.md").write_text("\n".join(lines) + "\n", "utf-8")
        if request.publish:
            publish(name, "\n".join(lines))


if __name__ == "__main__":
    main()
