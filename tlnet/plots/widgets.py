"""A slider for a live notebook."""

import os
from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt


def slider(draw: Callable[[Any], Any], name: str, low: float, high: float, *, value: float, step: float = 1) -> None:
    """Call `draw(value)` anew whenever the slider is moved.

    A headless run only leaves a note: nobody could move it, and papermill can stall for ever on a widget's messages.
    """
    if _headless():
        print(f"Run this cell in JupyterLab for a slider over {name}.")
        return
    import ipywidgets
    from IPython.display import display

    def redraw(position: float) -> None:
        draw(round(position, 10))
        plt.show()

    kind = ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider
    control = kind(value=value, min=low, max=high, step=step, description=name, continuous_update=False)
    display(ipywidgets.VBox([control, ipywidgets.interactive_output(redraw, {"position": control})]))


def _headless() -> bool:
    """Whether a program runs the notebook. papermill and nbval tell the kernel that nobody is there to type."""
    from IPython import get_ipython

    request: dict[str, Any] = getattr(get_ipython(), "get_parent", dict)()
    return bool(os.environ.get("TLNET_HEADLESS")) or request.get("content", {}).get("allow_stdin") is False
