"""Progress bars that appear only when the wait is long enough to need one."""

import os
import sys
from typing import Any


def progress_bar(total: int, title: str, show: bool = True) -> Any:
    """A tqdm bar for a terminal or a live notebook. `TLNET_PROGRESS=0` hides it, as headless runs do."""
    from tqdm.auto import tqdm

    watched = "ipykernel" in sys.modules or sys.stderr.isatty()
    show = show and watched and os.environ.get("TLNET_PROGRESS") != "0"
    return tqdm(total=total, desc=title, delay=1.5, leave=False, disable=not show)
