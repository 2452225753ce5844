"""`fairmark doctor`."""

import typer


def doctor() -> None:
    """Say what this machine offers: isolation, cores, memory and each assignment's environment.

    Example: fairmark doctor
    """
    import sys

    from ..course.layout import Course
    from ..course.venvs import existing_environment
    from ..pool.capacity import free_memory_mb, usable_cores
    from ..pool.versions import versions
    from ..runtime.sandbox import confinement as sandbox
    from ..runtime.sandbox.isolation import sandbox_problem

    print(f"Cores: {usable_cores()}; free memory: {free_memory_mb() / 1024:.1f} GB")
    if sys.platform == "linux":
        landlock = sandbox.landlock_version()
        print(f"Landlock: {f'version {landlock}' if landlock else 'absent'}")
        print(f"seccomp: {'present' if sandbox.seccomp_works() else 'absent'}")
    lacking = sandbox_problem()
    print(f"Isolation: {lacking or 'full'}")
    course = Course.find()
    for assignment in map(course.assignment, course.names()):
        if environment := existing_environment(assignment):
            listed = ", ".join(
                f"{name} {version}" for name, version in versions(assignment, environment).items()
            )
            print(f"{assignment.name}: {environment.executable} ({listed})")
        else:
            print(f"{assignment.name}: its environment will be made when it is first needed")
    if lacking:
        raise typer.Exit(1)
