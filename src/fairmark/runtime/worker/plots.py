"""A matplotlib backend that draws nothing until asked, and closes figures when Jupyter's would."""

from typing import Any


def __getattr__(name: str) -> Any:
    # A confined worker cannot read this file, so the template imports it, though matplotlib may be absent.
    if name != "FigureCanvas":
        raise AttributeError(name)
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    return globals().setdefault(name, FigureCanvasAgg)


def show(*args: Any, **options: Any) -> None:
    from matplotlib import pyplot

    pyplot.close("all")
