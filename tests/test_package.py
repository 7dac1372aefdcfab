"""The version, progress bars and warnings."""

import io
import re
import sys
from pathlib import Path

import pytest

import concordant as cc
from concordant import _progress


def test_the_version_is_the_projects():
    project = (Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8")
    assert re.findall(r'^version = "(.*)"', project, re.MULTILINE) == [cc.__version__]


@pytest.mark.parametrize(("is_terminal", "redraws", "lines"), [(True, 26, 1), (False, 0, 5)])
def test_progress_is_redrawn_only_on_a_terminal(is_terminal, redraws, lines, monkeypatch):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(_progress, "QUIET_SECONDS", 0)
    list(_progress.tracked(range(1000), "work", True))
    assert (stream.getvalue().count("\r"), stream.getvalue().count("\n")) == (redraws, lines)


def test_warnings_point_at_the_callers_line():
    with pytest.warns(RuntimeWarning, match="no standard error") as caught:
        cc.cpe([1, 1, 1], covariates=[1, 1, 1], covariance=[[1]])
    assert caught[0].filename == __file__
