"""Writes docs/api.md from the docstrings."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import concordant as cc

PAGE = Path(__file__).resolve().parent.parent / "api.md"
INTRODUCTION = """# API reference

Examples assume `import concordant as cc` and `import numpy as np`. The keywords `data`,
`censor_codes`, `event_codes`, `nan_policy` and `workers` mean the same everywhere, and are
described under [inputs](inputs.md).

<!-- Written by docs/scripts/api_reference.py: edit the docstrings. -->
"""
# Every public function and module, and the classes that users build. Other classes are results.
TASKS = {
    "Ranking": "concordance compare antolini concordance_by_period concordance_by_group screen",
    "ROC curves": "time_auc compare_auc time_roc",
    "Probabilities": "validate cross_validate brier compare_brier calibration net_benefit",
    "Many scores or many studies": "pool Outcome",
    "Curves and models": "kaplan_meier cumulative_incidence cox cpe",
    "Simulation and planning": "oracle_concordance sample_size sweep censor Scenario hazards",
    "Model selection": "scorer xgboost_metric lightgbm_metric",
    "Plots, Dask and drop-ins": "plot distributed compat",
}


def call(name: str, function: Any) -> str:
    signature = inspect.signature(function)
    bare = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    return name + str(signature.replace(parameters=bare, return_annotation=signature.empty))


def markdown(docstring: str) -> str:
    text, _, example = inspect.cleandoc(docstring).partition("\nExample:\n")
    text = re.sub(r"^    (\w+): ", r"- `\1`: ", text, flags=re.MULTILINE)
    text = re.sub(r"^(Args|Attributes|Returns|Raises):$", r"**\1**\n", text, flags=re.MULTILINE)
    text = re.sub(r"^    ( *)", lambda indent: "  " * bool(indent[1]), text, flags=re.MULTILINE)
    return f"{text}\n```pycon\n{textwrap.dedent(example).rstrip()}\n```" if example else text


def methods(cls: type, public: list[str]) -> Iterator[str]:
    # What a class inherits from a public one is listed there.
    shown_elsewhere = {
        base for each in cls.__mro__[1:] if each.__name__ in public for base in each.__mro__
    }
    own = [each for each in cls.__mro__[:-1] if each not in shown_elsewhere]
    ours = [each for each in reversed(own) if each.__module__.startswith("concordant")]
    for name in {name: None for each in ours for name in vars(each) if not name.startswith("_")}:
        member = getattr(cls, name)
        if inspect.isroutine(member) or isinstance(member, property | cached_property):
            shown = call(name, member) if callable(member) else name
            summary = " ".join((inspect.getdoc(member) or "").split())
            yield textwrap.fill(f"- `.{shown}`: {summary}", 100, subsequent_indent="  ")


def is_built_by_users(cls: type) -> bool:
    return cls in (cc.Outcome, cc.Scenario) or cc.hazards.Hazard in cls.__bases__


def by_kind(module: ModuleType) -> list[str]:
    kinds = inspect.isfunction, inspect.isclass, inspect.ismodule
    return [name for kind in kinds for name in module.__all__ if kind(getattr(module, name))]


def sections(module: ModuleType, prefix: str, names: list[str]) -> Iterator[str]:
    members = {name: getattr(module, name) for name in module.__all__}
    for name in names:
        member, path = members[name], f"{prefix}.{name}"
        yield f"{'###' if prefix == 'cc' else '####'} {path}"
        if inspect.isfunction(member) or (inspect.isclass(member) and is_built_by_users(member)):
            yield f"```\n{textwrap.fill(call(path, member), 100, subsequent_indent='    ')}\n```"
        yield markdown(member.__doc__)
        if inspect.ismodule(member):
            yield from sections(member, path, by_kind(member))
        elif inspect.isclass(member):
            if bases := [each.__name__ for each in member.__mro__[1:] if each.__name__ in members]:
                yield f"It has all that `{prefix}.{bases[0]}` has."
            if listed := list(methods(member, module.__all__)):
                yield "**Methods and properties**\n\n" + "\n".join(listed)


def reference() -> str:
    tasks = {task: names.split() for task, names in TASKS.items()}
    listed = [name for names in tasks.values() for name in names]
    results = [name for name in by_kind(cc) if name not in listed]
    assert all(inspect.isclass(getattr(cc, name)) for name in results), "add it to TASKS"
    contents = [
        f"- **{task}**: " + ", ".join(f"[{name}](#cc{name.lower()})" for name in names)
        for task, names in tasks.items()
    ]
    parts = ["\n".join([*contents, "- [**Results**](#results)"])]
    for task, names in (tasks | {"Results": results}).items():
        parts += [f"## {task}", *sections(cc, "cc", names)]
    return "\n".join([INTRODUCTION, *(each + "\n" for each in parts)])


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
