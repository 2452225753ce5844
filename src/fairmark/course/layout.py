"""Where a course keeps things."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..runtime.errors import UserError
from ..runtime.rubric import Rubric, load_rubric

PACKAGE = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Course:
    """A folder with `spec/`, `assignments/`, `graders/` and, if it has data, `resources/`."""

    root: Path

    @staticmethod
    def bundled() -> Course:
        """The course that comes with fairmark: inside the wheel, or around the source."""
        return Course(PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1])

    @staticmethod
    def find(root: Path | None = None) -> Course:
        """The course at `root`; else the one around the current folder; else the bundled one."""
        if root is not None:
            if not Course(root).names():
                raise UserError(f"{root} is not a course: it has no graders/<assignment>/rubric.toml")
            return Course(root.resolve())
        around = (Course(folder) for folder in (Path.cwd(), *Path.cwd().parents))
        return next((course for course in around if course.names()), Course.bundled())

    @staticmethod
    def to_add_to(root: Path | None) -> Course:
        """The course at `root`; else the one around the current folder; else a new one there."""
        if root:
            return Course(root.resolve())
        around = Course.find()
        return around if Path.cwd().is_relative_to(around.root) else Course(Path.cwd())

    def names(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob("graders/*/rubric.toml"))

    def assignment(self, name: str) -> Assignment:
        if name not in self.names():
            raise UserError(f"no assignment {name!r} in {self.root}; it has {', '.join(self.names())}")
        return Assignment(self, name)

    @property
    def requirements(self) -> Path:
        """The file that pins the course's libraries. It may not exist."""
        return self.root / "requirements.txt"


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str

    @property
    def handout(self) -> Path:
        return self.course.root / "spec" / f"{self.name}.md"

    @property
    def reference(self) -> Path:
        return self.course.root / "assignments" / self.name

    @property
    def grader(self) -> Path:
        return self.course.root / "graders" / self.name

    @property
    def rubric_file(self) -> Path:
        return self.grader / "rubric.toml"

    @cached_property
    def rubric(self) -> Rubric:
        """The rubric as it stands for the sample data."""
        return load_rubric(self.rubric_file)
