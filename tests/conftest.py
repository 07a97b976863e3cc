import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # the offscreen platform does not find Windows' fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def data():
    """Return the SMVIZ_DATA directory, which holds the benchmark data and its expected values."""
    if "SMVIZ_DATA" not in os.environ:
        pytest.skip("SMVIZ_DATA is not set")
    return Path(os.environ["SMVIZ_DATA"])
