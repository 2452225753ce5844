"""A Python with its libraries, and the record of one that lets it be made again."""

import os
import platform
import re
import site
import sys
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from ..runtime.errors import UserError
from .requirements import RUNTIME_LIBRARIES, Requirements, minor_version, read_requirements

if TYPE_CHECKING:
    from importlib.metadata import Distribution


@dataclass(frozen=True)
class EnvironmentRecord:
    """The exact versions of a Python, of an assignment's libraries, and of the libraries that those need."""

    python: str
    libraries: dict[str, str]

    def as_text(self) -> str:
        pins = (f"{name}=={version}\n" for name, version in sorted(self.libraries.items()))
        return f"# Python {self.python}\n{''.join(pins)}"

    @staticmethod
    def read(path: Path) -> EnvironmentRecord:
        python = re.match(r"# Python (\d+\.\d+\S*)", path.read_text("utf-8-sig", errors="replace"))
        if not python:
            raise UserError(f"{path} is not an environment.txt that `fairmark mark` wrote")
        pins = read_requirements(path).libraries
        return EnvironmentRecord(
            python[1], {canonicalize_name(each.name): str(each.specifier).lstrip("=") for each in pins}
        )

    def agrees_with(self, needs: Requirements) -> bool:
        """Whether it breaks none of the requirements. It may lack a library that has been added since."""
        return needs.allows(self.python) and all(
            _accepts(each, self.libraries[name])
            for each in needs.on(self.python)
            if (name := canonicalize_name(each.name)) in self.libraries
        )

    def applied_to(self, needs: Requirements) -> Requirements:
        """The same libraries, at the recorded versions and on the recorded Python."""
        libraries = [
            Requirement(f"{name}[{','.join(sorted(each.extras))}]=={self.libraries[name]}")
            if (name := canonicalize_name(each.name)) in self.libraries and not _keeps(each, self.libraries)
            else each
            for each in needs.on(self.python)
        ]
        return replace(needs, libraries=libraries, python=SpecifierSet(f"=={minor_version(self.python)}.*"))


@dataclass(frozen=True)
class Environment:
    executable: str
    python: str  # its version
    site_packages: tuple[str, ...]

    @staticmethod
    def running() -> Environment:
        """The one that fairmark is installed in, less PYTHONPATH, which students' code does not get."""
        added = {os.path.abspath(each) for each in os.environ.get("PYTHONPATH", "").split(os.pathsep)}
        added -= set(site.getsitepackages())
        folders = (each for each in sys.path if each and os.path.abspath(each) not in added)
        return Environment(sys.executable, platform.python_version(), tuple(folders))

    @cached_property
    def _metadata_folders(self) -> dict[str, Path]:
        found = [path for folder in self.site_packages for path in Path(folder).glob("*-*.*-info")]
        return {canonicalize_name(path.stem.split("-")[0]): path for path in reversed(found)}

    @cached_property
    def installed(self) -> dict[str, str]:
        """The version of every library, by name. `2.1+cpu` counts as `2.1`."""
        return {name: re.split(r"[-+]", path.stem)[1] for name, path in self._metadata_folders.items()}

    def distribution(self, name: str) -> Distribution:
        from importlib.metadata import Distribution

        return Distribution.at(self._metadata_folders[name])

    def lacks(self, needs: Requirements, record: EnvironmentRecord | None = None) -> list[str]:
        """What keeps it from serving: nothing, if it meets `needs` and has the versions of `record`."""
        wanted = needs.on(self.python)
        if any(each.extras for each in wanted):
            wanted = self._with_dependencies(wanted)
        problems = [] if needs.allows(self.python) else [f"Python {needs.python}"]
        problems += [
            str(each)
            for each in wanted
            if not _accepts(each, self.installed.get(canonicalize_name(each.name)))
        ]
        recorded = record.libraries if record else {}
        return problems + [
            f"{name}=={version}"
            for name, version in recorded.items()
            if self.installed.get(name, version) != version
        ]

    def record(self, needs: Requirements) -> EnvironmentRecord:
        wanted = self._with_dependencies(needs.adding([*RUNTIME_LIBRARIES]).on(self.python))
        names = {canonicalize_name(each.name) for each in wanted} & self.installed.keys()
        return EnvironmentRecord(self.python, {name: self.installed[name] for name in sorted(names)})

    def _with_dependencies(self, libraries: list[Requirement]) -> list[Requirement]:
        markers = {"python_full_version": self.python, "python_version": minor_version(self.python)}
        found, seen = list(libraries), set()
        for library in found:  # it grows as we go
            name = canonicalize_name(library.name)
            extras = [extra for extra in ("", *library.extras) if (name, extra) not in seen]
            seen |= {(name, extra) for extra in extras}
            if extras and name in self.installed:
                lines = self.distribution(name).requires or []
                for each in (Requirement(line) for line in lines if library.extras or "extra ==" not in line):
                    if not each.marker or any(each.marker.evaluate(markers | {"extra": e}) for e in extras):
                        found.append(each)
        return found


def _accepts(library: Requirement, version: str | None) -> bool:
    public = SpecifierSet(re.sub(r"\+[\w.]+", "", str(library.specifier)))
    return version is not None and public.contains(version, prereleases=True)


def _keeps(library: Requirement, versions: dict[str, str]) -> bool:
    """Whether the requirement, which may name a build or an address, already allows the recorded version."""
    return _accepts(library, versions[canonicalize_name(library.name)])
