"""A small course written for plain pytest and unittest: a package in src/, with a starter."""

SOLUTION = {
    "src/shapes/__init__.py": "from .polygon import Polygon, Shape\nfrom .vector import Vector\n",
    "src/shapes/env/__init__.py": "",
    "src/shapes/env/units.py": "SCALE = 1\n",
    "src/shapes/vector.py": '''
import math

from shapes.env.units import SCALE


class ZeroLength(ValueError):
    pass


class Vector:
    def __init__(self, x, y):
        self.x, self.y = x, y

    def __eq__(self, other):
        return isinstance(other, Vector) and (self.x, self.y) == (other.x, other.y)

    def __add__(self, other):
        # Add each coordinate: a comment that gives the answer away.
        return Vector(self.x + other.x, self.y + other.y)

    def length(self):
        """The distance from the origin."""
        return SCALE * math.hypot(self.x, self.y)

    def unit(self):
        if not self.length():
            raise ZeroLength("no direction")
        return Vector(self.x / self.length(), self.y / self.length())
''',
    "src/shapes/polygon.py": """
from .vector import Vector


class Shape:
    def __init__(self, name):
        self.name = name

    def describe(self):
        print(f"{self.name}: {self.area()}")


class Polygon(Shape):
    def __init__(self, corners):
        super().__init__("polygon")
        self.corners = corners

    def close(self):
        self.corners.append(self.corners[0])
""",
    "tests/__init__.py": "",
    "tests/conftest.py": """
import pytest
from shapes import Vector

@pytest.fixture
def diagonal():
    return Vector(3, 4)

@pytest.fixture
def secret_vector():
    return Vector(20, 21)
""",
    "tests/scoring.py": """
def weight(marks, visibility="visible"):
    def decorate(function):
        function.__weight__, function.__visibility__ = marks, visibility
        return function
    return decorate
""",
    "tests/test_vector.py": '''
import pytest
from hypothesis import given, settings, strategies as st

from shapes.vector import Vector, ZeroLength
from .scoring import weight

SECRET_LENGTH = 29

@weight(1)
@pytest.mark.parametrize("x", [0, 5])
def test_add(x):
    assert Vector(x, 1) + Vector(1, 2) == Vector(x + 1, 3)

@weight(2)
@settings(max_examples=5)
@given(st.integers(0, 9))
def test_length(x):
    """The length along an axis"""
    assert Vector(x, 0).length() == pytest.approx(x)

@weight(1)
def test_unit(diagonal):
    assert diagonal.unit().x == 0.6
    with pytest.raises(ZeroLength):
        Vector(0, 0).unit()

@weight(3, "hidden")
def test_long(secret_vector):
    """The length of (20, 21)"""
    print("twenty-nine")
    assert secret_vector.length() == SECRET_LENGTH

@weight(1)
def test_for_students_to_write():
    raise NotImplementedError
''',
    "tests/test_polygon.py": """
import contextlib, io, unittest

from shapes import Polygon, Shape
from .scoring import weight

class Square(Shape):
    def __init__(self):
        super().__init__("square")

    def area(self):
        return 4

class Polygons(unittest.TestCase):
    @weight(1)
    def test_describe(self):
        with contextlib.redirect_stdout(io.StringIO()) as shown:
            Square().describe()
        self.assertEqual(shown.getvalue(), "square: 4\\n")

    @weight(2)
    def test_close(self):
        corners = [1, 2, 3]
        Polygon(corners).close()
        self.assertEqual(corners[-1], 1)

    @weight(1, "hidden")
    def test_close_again(self):
        corners = [777, 2]
        (polygon := Polygon(corners)).close()
        self.assertEqual(corners[2], 777)
        self.assertEqual(polygon.corners[-1], 777)
""",
    "tools/plot.py": "import a_library_that_no_test_needs\n",
}
GAPS = {
    "src/shapes/vector.py": [
        ("# Add each coordinate: a comment that gives the answer away.", "# TODO"),
        ("return Vector(self.x + other.x, self.y + other.y)", "pass"),
        ("return SCALE * math.hypot(self.x, self.y)", "return 0"),
        ("return Vector(self.x / self.length(), self.y / self.length())", "..."),
    ],
    "src/shapes/polygon.py": [
        ('print(f"{self.name}: {self.area()}")', "pass"),
        ("self.corners.append(self.corners[0])", "raise NotImplementedError"),
    ],
}


def edited(files, name, *changes):
    text = files[name]
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return files | {name: text}


CODE = {name: text for name, text in SOLUTION.items() if name.startswith("src/")}
STARTER = CODE | {name: edited(CODE, name, *changes)[name] for name, changes in GAPS.items()}
