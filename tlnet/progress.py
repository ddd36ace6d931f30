"""Progress bars that appear only when the wait is long enough to need one."""

import os
import sys
from typing import Any


def progress_bar(total: int, title: str, show: bool = True) -> Any:
    """A tqdm bar for a terminal or a live notebook. `tlnet run` has its own, and sets `TLNET_HEADLESS`."""
    from tqdm.auto import tqdm

    watched = "ipykernel" in sys.modules or sys.stderr.isatty()
    # tqdm's notebook bar ignores its own switch, TQDM_DISABLE.
    show = show and watched and not (os.environ.get("TLNET_HEADLESS") or os.environ.get("TQDM_DISABLE"))
    return tqdm(total=total, desc=title, delay=1.5, leave=False, disable=not show)
