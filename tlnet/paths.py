"""Where the notebooks, example tables and downloads are, in a checkout or an installed wheel."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = not (PACKAGE / "bundled").is_dir()
ROOT = PACKAGE.parent if IN_CHECKOUT else PACKAGE / "bundled"
NOTEBOOKS = ROOT / "notebooks"
EXAMPLES = ROOT / "data" / "example"


def downloads() -> Path:
    """`TLNET_DOWNLOADS` if it is set; else `data/downloads` in a checkout; else the user's cache folder."""
    import pooch

    default = ROOT / "data" / "downloads" if IN_CHECKOUT else pooch.os_cache("tlnet")
    return Path(os.environ.get("TLNET_DOWNLOADS") or default).expanduser()
