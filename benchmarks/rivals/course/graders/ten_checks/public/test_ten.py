from fairmark import check

from . import cases


def as_check(case):
    def test(student):
        case(student.module("solution"), student.probes())

    test.__doc__ = case.__name__.replace("_", " ")
    return check(case.__name__.partition("_")[0])(test)


globals().update({f"test_{case.__name__}": as_check(case) for case in cases.ALL})
