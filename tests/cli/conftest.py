import shutil

import pytest

from tests.cli.runner import AB_STAR


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """Run each test in `tmp_path`, where t.txt has traces of (ab)*."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(AB_STAR, "t.txt")
