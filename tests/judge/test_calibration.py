import pytest

from fairmark.runtime.sandbox import calibration


@pytest.mark.parametrize(
    ("runs", "expected"),
    [((9, 2, 2), 2), ((3, 0.5, 3), 3), ((0.5, 0.4, 0.5), 1)],
    ids=["one slow run", "one quick run", "a quick machine"],
)
def test_limits_follow_the_usual_run_and_never_fall(monkeypatch, runs, expected):
    seconds = (run * calibration.NOMINAL_SECONDS for run in runs)
    monkeypatch.setattr(calibration, "_seconds", seconds.__next__)
    assert calibration.slowness() == pytest.approx(expected)
