"""Access to the bundled samples and resources."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple


class BundledSample(NamedTuple):
    path: Path
    title: str
    description: str


def get_asset_path(name: str) -> Path:
    """Return the path of `name`, a file under samples/ or resources/.

    A source checkout takes precedence over the installed `smviz_assets` package.
    """
    checkout = Path(__file__).parents[2]
    if (checkout / "samples" / "index.toml").exists():
        return checkout / name
    return Path(str(files("smviz_assets") / name))


def list_bundled_samples() -> list[BundledSample]:
    index = tomllib.loads(get_asset_path("samples/index.toml").read_text(encoding="utf-8"))
    return [
        BundledSample(get_asset_path(f"samples/{entry['file']}"), entry["title"], entry["shows"])
        for entry in index["sample"]
    ]
