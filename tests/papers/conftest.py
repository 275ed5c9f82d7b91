import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from mfproofs.cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture
def paper(tmp_path, monkeypatch):
    """A copy of the manual's paper, in the working folder."""
    monkeypatch.chdir(tmp_path)
    Path("docs").mkdir()
    return Path(shutil.copy(ROOT / "docs" / "paper.tex", "docs"))


@pytest.fixture
def run():
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
