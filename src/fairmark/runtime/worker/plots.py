"""A matplotlib backend that draws nothing until asked, and closes figures when Jupyter's would."""

from typing import Any

from matplotlib._pylab_helpers import Gcf
from matplotlib.backends.backend_agg import FigureCanvasAgg

FigureCanvas = FigureCanvasAgg


def show(*args: Any, **options: Any) -> None:
    Gcf.destroy_all()
