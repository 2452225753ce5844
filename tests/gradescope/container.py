"""A stand-in for Gradescope's container: root with Docker's capabilities, and perhaps no Landlock."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path

from ..mounts import open_way_to

DOCKER_CAPABILITIES = """chown dac_override fowner fsetid kill setgid setuid setpcap net_bind_service net_raw
sys_chroot mknod audit_write setfcap"""
WITHOUT = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for call in sys.argv[1].split():
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), call)
rules.load()
os.execvp(sys.argv[2], sys.argv[2:])
"""
MISSING_CALLS = {"sandbox": "unshare", "user": "unshare landlock_create_ruleset"}


@cache
def can_contain():
    if sys.platform != "linux" or os.geteuid() or not shutil.which("setpriv"):
        return False
    return not subprocess.run(["unshare", "-m", "true"], check=False).returncode


def contain(mounts, missing_calls, command, environment):
    """Run `command` in a mount namespace of its own, after the shell lines `mounts`."""
    kept = ",".join(["-all", *(f"+{name}" for name in DOCKER_CAPABILITIES.split())])
    inner = [sys.executable, "-c", WITHOUT, missing_calls, "setpriv", f"--bounding-set={kept}", *command]
    script = "\n".join([*mounts, f"exec {shlex.join(map(str, inner))}"])
    environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", **environment}
    return subprocess.run(
        ["unshare", "-m", "sh", "-ec", script], env=environment, capture_output=True, text=True, check=False
    )


class Container:
    """The zip unpacked in `root`, and run by the tests' own Python."""

    def __init__(self, root, autograder):
        self.root = root
        self.folder = root / "autograder"
        shutil.rmtree(self.folder, ignore_errors=True)
        with zipfile.ZipFile(autograder) as archive:
            archive.extractall(self.folder / "source")

    def mark(self, files, isolation, missing_calls=""):
        """results.json; `self.log` is what staff would see."""
        for name in ("submission", "results"):
            shutil.rmtree(self.folder / name, ignore_errors=True)
            (self.folder / name).mkdir()
        for name, content in files.items():
            (self.folder / "submission" / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / "submission" / name).write_bytes(content)
        run = self.run_autograder(f"{MISSING_CALLS[isolation]} {missing_calls}")
        self.log = run.stdout + run.stderr
        return json.loads((self.folder / "results" / "results.json").read_text())

    @property
    def inside(self):
        """The autograder's folder, as its processes name it."""
        return self.folder

    def run_autograder(self, missing_calls):
        command = [sys.executable, "-P", "-m", "fairmark.exports.gradescope.runner", self.folder]
        return contain(open_way_to(self.root), missing_calls, command, {"HOME": str(self.root / "home")})


class ScratchRoot(Container):
    """A whole Debian system, in which setup.sh builds the image and run_autograder runs as it is."""

    inside = Path("/autograder")

    def _chroot(self, missing_calls, command, environment):
        root = shlex.quote(str(self.root))
        mounts = [f"mount --rbind /{name} {root}/{name}" for name in ("proc", "dev", "sys")]
        return contain(
            mounts, missing_calls, ["chroot", self.root, *command], {"HOME": "/root", **environment}
        )

    def set_up(self, isolation, environment):
        shutil.copy(self.folder / "source" / "run_autograder", self.folder)
        (self.folder / "run_autograder").chmod(0o755)
        return self._chroot(MISSING_CALLS[isolation], ["bash", "/autograder/source/setup.sh"], environment)

    def run_autograder(self, missing_calls):
        return self._chroot(missing_calls, ["/autograder/run_autograder"], {})
