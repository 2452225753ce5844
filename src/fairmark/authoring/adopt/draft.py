"""An assignment that has been converted from another tool's files, and is not yet in a course."""

import ast
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from importlib.metadata import packages_distributions
from typing import Any

import tomli_w
from packaging.utils import canonicalize_name

from ...course.environment import Environment
from ...course.requirements import RUNTIME_LIBRARIES, Requirements
from ..imports import required_imports

_SAME_NAME = """altair cvxpy datascience datasets einops flax gensim geopandas gradescope_utils gymnasium
    hypothesis ipywidgets jax jaxtyping joblib keras lightgbm matplotlib networkx nltk
    numba numpy optax pandas parameterized plotly polars pyarrow pytest_asyncio pytest_mock
    requests scipy seaborn spacy statsmodels sympy tensorflow timeout_decorator torch
    torchvision tqdm transformers typing_extensions xarray xgboost"""
# A module that is not installed here is taken for a library only if it is one of these, or if the course
# lists it. A guess could install a stranger's package.
KNOWN_LIBRARIES = {
    "sklearn": "scikit-learn",
    "nose": "pynose",  # itself cannot be imported since Python 3.12
    "skimage": "scikit-image",
    "PIL": "pillow",
    "cv2": "opencv-python-headless",
    "bs4": "beautifulsoup4",
    "yaml": "pyyaml",
    "IPython": "ipython",
    "dateutil": "python-dateutil",
    **{name: name.replace("_", "-") for name in _SAME_NAME.split()},
}
# Slow to import, and safe to import before a fork.
PRELOADED = (
    *("numpy", "scipy", "pandas", "sklearn", "torch", "nltk", "sympy", "networkx", "matplotlib"),
    *("IPython", "datascience", "ipywidgets", "seaborn", "statsmodels", "pytest", "hypothesis"),
)


@dataclass
class Draft:
    files: dict[str, bytes]  # by their path in the course, without rubric.toml
    rubric: dict[str, Any]
    modules: set[str] = field(default_factory=set)  # that its code and tests import, other than their own
    listed: list[str] = field(default_factory=list)  # the libraries that the original's requirements name
    notes: list[str] = field(default_factory=list)  # what could not be carried over
    # If the original states no marks: makes these checks, which the blank skeleton passes, worth nothing.
    take_marks_from: Callable[[list[str]], None] | None = None

    def libraries(self) -> dict[str, str | None]:
        """The library that supplies each of `modules`, or None if that is not known."""
        installed, listed = packages_distributions(), set(map(canonicalize_name, self.listed))
        found: dict[str, str | None] = {}
        for module in sorted({each.partition(".")[0] for each in self.modules} - sys.stdlib_module_names):
            own_name = canonicalize_name(module)
            name = next(iter(installed.get(module, ())), None) or KNOWN_LIBRARIES.get(module)
            found[module] = canonicalize_name(name) if name else own_name if own_name in listed else None
        return {module: name for module, name in found.items() if module != "fairmark"}

    def requirements(self) -> Requirements:
        """Its libraries, pinned where they are installed here."""
        installed = Environment.running().installed
        names = sorted({name for name in self.libraries().values() if name} - set(RUNTIME_LIBRARIES))
        return Requirements().adding([f"{n}=={installed[n]}" if n in installed else n for n in names])

    def course_files(self, name: str) -> dict[str, bytes]:
        """All of its files, with a rubric that names its libraries."""
        preload = [each for each in sorted(self.modules) if each.partition(".")[0] in PRELOADED]
        rubric: dict[str, Any] = {
            "title": "",
            "requires": self.requirements().names,
            "preload": preload,
        } | self.rubric
        tables = {key: value for key, value in rubric.items() if key in ("tasks", "manual")}
        text = tomli_w.dumps(
            {key: value for key, value in rubric.items() if key not in tables and value is not None}
        )
        for key, rows in tables.items():
            text += "".join(f"\n[[{key}]]\n{tomli_w.dumps(row)}" for row in rows)
        return self.files | {f"graders/{name}/rubric.toml": text.encode()}


def modules_imported(sources: Iterable[bytes | str], own: Iterable[str] = ()) -> set[str]:
    """The top-level modules that these Python texts need, other than `own`."""
    return {module for text in sources for _, module in required_imports(ast.parse(text))} - set(own)
