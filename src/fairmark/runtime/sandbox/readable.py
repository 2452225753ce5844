"""Which files confined code may read: the system's libraries, its Python's, and what the rubric names."""

import os
import site
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

# Programs, libraries and the settings that they read. The rest of /etc may hold passwords and keys.
SYSTEM = """
    /usr/lib /usr/lib64 /usr/libexec /usr/bin /usr/sbin /usr/include /usr/share /lib /lib64 /bin /sbin
    /usr/local/lib /usr/local/include /usr/local/share /var/cache/fontconfig
    /etc/ld.so.cache /etc/ld.so.conf /etc/ld.so.conf.d /etc/localtime /etc/timezone /etc/locale.alias
    /etc/fonts /etc/mime.types /etc/os-release /etc/debian_version /etc/lsb-release /etc/terminfo
    /etc/passwd /etc/group /etc/nsswitch.conf /etc/hosts /etc/host.conf /etc/resolv.conf /etc/gai.conf
    /etc/services /etc/protocols /etc/ssl/certs /etc/ssl/openssl.cnf /etc/pki/tls/certs
    /etc/pki/tls/openssl.cnf /etc/pki/ca-trust /etc/crypto-policies
    /dev/urandom /dev/random /dev/zero
    /proc/cpuinfo /proc/meminfo /proc/stat /proc/vmstat /proc/loadavg /proc/uptime /proc/version
    /proc/filesystems /proc/sys/vm /proc/sys/crypto /proc/sys/kernel/ngroups_max /proc/sys/kernel/osrelease
    /proc/sys/kernel/pid_max /proc/sys/kernel/cap_last_cap /proc/sys/fs/pipe-max-size
    /proc/sys/kernel/random/boot_id /proc/sys/kernel/hostname
    /sys/devices/system/cpu /sys/devices/system/node /sys/kernel/mm
    /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us /sys/fs/cgroup/cpu/cpu.cfs_period_us
    /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes
"""
RUNTIME = str(Path(__file__).parents[1])  # every skeleton has a copy; libraries read it to show a stack
COURSE_PARTS = ("assignments", "graders", "resources")


@dataclass(frozen=True)
class ReadablePaths:
    """Real paths, with no links in them."""

    whole: set[Path]  # files, and folders with all that they hold
    listable: set[Path]  # folders that hold a secret, but that Python must list to import from them
    named: set[Path]  # the part of `whole` that the rubric names

    def as_text(self) -> list[list[str]]:
        """The fields of the supervisor's `Readable`."""
        tried = {*self.listable, *_existing(sys.path)}
        return [
            [f"{path}/" for path in self.whole],
            list(map(str, tried)),
            [f"{path}/" for path in self.named],
        ]


def find_readable(named: Iterable[str], secrets: Iterable[str]) -> ReadablePaths:
    """What this interpreter's workers may read. `named` are the rubric's data folders and models."""
    private = _existing(secrets)
    hidden = private | _existing(f"{entry}/fairmark/bundled" for entry in sys.path)
    prefixes = {sys.prefix, sys.base_prefix}
    parts: tuple[str, ...] = ("lib", "lib64", "bin", "include", "share", "pyvenv.cfg", "libexec", "etc/fonts")
    parts += ("ssl/cacert.pem", "ssl/cert.pem", "ssl/certs", "ssl/openssl.cnf")
    python = _existing(f"{prefix}/{part}" for prefix in prefixes for part in parts)
    python |= _existing([*site.getsitepackages(), site.getusersitepackages()]) & _existing(sys.path)
    asked = _existing(os.environ.get("PYTHONPATH", "").split(os.pathsep))
    added = {path for path in _existing(sys.path) - asked if not any(map(path.is_relative_to, python))}
    python |= {path for path in added if _is_only_a_library(path, private)}
    data = {part for root in _existing(named) for part in readable_parts(root, hidden)}
    whole = data | {
        part
        for root in python | _existing([*SYSTEM.split(), RUNTIME])
        for part in readable_parts(root, hidden)
    }
    imported = {path for path in _existing(sys.path) if any(map(path.is_relative_to, python))}
    return ReadablePaths(whole, {path for path in imported - hidden - whole if path.is_dir()}, data)


def forget_unreadable_imports(paths: ReadablePaths) -> None:
    """Keep workers, and the interpreters that they start, from looking for modules where they cannot read."""

    def is_readable(entry: str) -> bool:
        path = Path(entry).resolve()
        return (
            path in paths.listable or not path.exists() or not paths.whole.isdisjoint([path, *path.parents])
        )

    sys.path[:] = filter(is_readable, sys.path)
    asked = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(is_readable, asked))


def readable_parts(root: Path, secrets: Iterable[Path]) -> Iterator[Path]:
    """`root`, less the secrets in it. Landlock can only allow, so the way to each secret is split up."""
    inside = [secret for secret in secrets if secret.is_relative_to(root)]
    if not inside:
        yield root
    elif root not in inside:
        for child in root.iterdir():
            if not child.is_symlink():
                yield from readable_parts(child, inside)


def _existing(names: Iterable[str]) -> set[Path]:
    return {Path(name).resolve() for name in names if os.path.exists(name)}


def _is_only_a_library(folder: Path, secrets: set[Path]) -> bool:
    """Whether a folder that a .pth file adds, as an editable install does, is free of courses and secrets."""
    courses = [each.parent for each in (folder, *folder.parents) if each.name in COURSE_PARTS]
    return not (
        any(secret.is_relative_to(folder) for secret in secrets)
        or any(any(course.glob("graders/*/rubric.toml")) for course in courses)
        or any(folder.glob("**/rubric.toml"))
    )
