import textwrap

import pytest

MODEL = """
import mfproofs as mf

paper = mf.Paper("On squares", assume=["x > 0"])
"""


@pytest.fixture
def folder(tmp_path):
    """Writes an audit: a `model.py` that has the paper, and the files given by name."""

    def write(**files):
        for name, text in ({"model": MODEL} | files).items():
            (tmp_path / f"{name}.py").write_text(textwrap.dedent(text).lstrip("\n"))
        return tmp_path

    return write
