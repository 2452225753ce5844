"""`fairmark doctor`."""

import typer


def doctor() -> None:
    """Say what this machine offers: isolation, cores, memory and library versions.

    Example: fairmark doctor
    """
    import sys

    import psutil

    from ..pool.versions import pins, versions
    from ..runtime.sandbox import confinement as sandbox
    from ..runtime.sandbox.isolation import isolation_problem

    print(f"Cores: {psutil.cpu_count()}; free memory: {psutil.virtual_memory().available / 2**30:.1f} GB")
    if sys.platform == "linux":
        landlock = sandbox.landlock_version()
        print(f"Landlock: {f'version {landlock}' if landlock else 'absent'}")
        print(f"seccomp: {'present' if sandbox.seccomp_works() else 'absent'}")
    lacking = isolation_problem("sandbox")
    print(f"Isolation: {lacking or 'full'}")
    pinned = pins()
    unpinned = False
    for name, version in versions().items():
        differs = pinned.get(name, version) != version
        unpinned |= differs
        print(f"{name} {version}{f', but {pinned[name]} is pinned: marks may differ' if differs else ''}")
    if lacking or unpinned:
        raise typer.Exit(1)
