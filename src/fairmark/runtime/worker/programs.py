"""Running a script as `python script.py` would, without paying for a new interpreter."""

import atexit
import builtins
import contextlib
import gc
import json
import os
import selectors
import subprocess
import sys
import tempfile
import threading
import traceback
from pathlib import Path
from types import ModuleType
from typing import IO, NoReturn

from . import errors, lines, seeding
from .standins import modules_in
from .streams import MAX_OUTPUT

# The exit status, standard output, standard error, and the uncaught exception as JSON, if there was one.
Ending = tuple[int, bytes, bytes, bytes]

# What the standard library registers with `atexit` as it is imported.
EXIT_HOOKS = {"logging": "shutdown", "multiprocessing.util": "_exit_function"}


def spawn(argv: list[str], stdin: bytes) -> Ending:
    """The way that needs no fork."""
    package = str(Path(__file__).parents[3])
    start = f"import sys; sys.path[0] = {package!a}; from {__name__} import main; main()"
    with tempfile.TemporaryDirectory() as folder:
        (exception := Path(folder, "exception")).touch()
        (report := Path(folder, "lines")).touch()
        command = [sys.executable, "-c", start, str(exception), str(report), *argv]
        done = subprocess.run(command, input=stdin, capture_output=True, check=False)
        lines.add_report(report.read_bytes())
        out, err = (text.replace(os.linesep.encode(), b"\n") for text in (done.stdout, done.stderr))
        return done.returncode, out[:MAX_OUTPUT], err[-MAX_OUTPUT:], exception.read_bytes()


def main() -> NoReturn:
    """The interpreter that `spawn` starts."""
    seeding.install()
    lines.install(os.getcwd())
    script = sys.modules["__main__"] = ModuleType("__main__")
    with open(sys.argv[1], "wb") as exception, open(sys.argv[2], "wb") as report:
        sys.exit(_execute(sys.argv[3:], script, exception, report))


def fork(argv: list[str], stdin: bytes) -> Ending:
    (out, out_end), (err, err_end) = os.pipe(), os.pipe()
    with (
        tempfile.TemporaryFile() as typed,
        tempfile.TemporaryFile(buffering=0) as exception,
        tempfile.TemporaryFile(buffering=0) as report,
    ):
        typed.write(stdin)
        typed.seek(0)
        if (pid := seeding.fork()) == 0:
            _become(argv, [typed.fileno(), out_end, err_end], exception, report)
        os.close(out_end)
        os.close(err_end)
        printed = _read_to_end(out, err)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        report.seek(0)
        lines.add_report(report.read(lines.MAX_REPORT))
        exception.seek(0)
        return status, *printed, exception.read(MAX_OUTPUT)


def _read_to_end(out: int, err: int) -> tuple[bytes, bytes]:
    kept = {out: bytearray(), err: bytearray()}
    with selectors.PollSelector() as selector:
        for descriptor in kept:
            selector.register(descriptor, selectors.EVENT_READ)
        while selector.get_map():
            for key, _ in selector.select():
                if data := os.read(key.fd, 1 << 16):
                    kept[key.fd] += data
                else:
                    selector.unregister(key.fd)
                    os.close(key.fd)
            del kept[out][MAX_OUTPUT:], kept[err][:-MAX_OUTPUT]  # a traceback comes last
    return bytes(kept[out]), bytes(kept[err])


def _become(argv: list[str], descriptors: list[int], exception: IO[bytes], report: IO[bytes]) -> NoReturn:
    status = 1
    try:
        for number, (name, descriptor) in enumerate(
            zip(("stdin", "stdout", "stderr"), descriptors, strict=True)
        ):
            os.dup2(descriptor, number)
            os.close(descriptor)
            stream = open(  # noqa: SIM115
                number,
                "w" if number else "r",
                buffering=1 if name == "stderr" else -1,
                encoding="utf-8",
                errors="backslashreplace" if name == "stderr" else "surrogateescape",
                closefd=False,
            )
            setattr(sys, name, stream)
            setattr(sys, f"__{name}__", stream)
        for module in modules_in(os.getcwd()):
            sys.modules.pop(module.__name__, None)
        atexit._clear()
        for name in EXIT_HOOKS.keys() & sys.modules.keys():
            atexit.register(getattr(sys.modules[name], EXIT_HOOKS[name]))
        main = sys.modules["__main__"] = ModuleType("__main__")
        status = _execute(argv, main, exception, report)
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
        _flush()
        vars(main).clear()  # closes the files that the script left open
        gc.collect()
        _flush()
    finally:
        os._exit(status)


def _execute(argv: list[str], main: ModuleType, exception: IO[bytes], report: IO[bytes]) -> int:
    """Gives the exit status. Any uncaught exception, and the lines that ran, are written for the worker."""
    folder, pid = os.getcwd(), os.getpid()
    path = os.path.abspath(argv[0])
    sys.argv = list(argv)
    sys.path[0] = os.path.dirname(path)
    vars(main).update(__file__=path, __builtins__=builtins, __cached__=None)
    try:
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec", dont_inherit=True)
        lines.watch(code, top_level=True)
        exec(code, vars(main))
    except SystemExit as leaving:
        if leaving.code is None or isinstance(leaving.code, int):
            return (leaving.code or 0) & 0xFF
        print(leaving.code, file=sys.stderr)
        return 1
    except BaseException as error:
        traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
        if os.getpid() == pid:
            exception.write(json.dumps(errors.describe(error, folder)).encode())
        return 1
    finally:
        if os.getpid() == pid:
            with contextlib.suppress(Exception):  # it must not change how the program ends
                report.write(lines.report().encode())
    return 0


def _flush() -> None:
    for stream in (sys.stdout, sys.__stdout__, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()  # type: ignore[union-attr]
