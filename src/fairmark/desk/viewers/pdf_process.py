"""The process that draws one PDF's pages. It gives up its rights before it reads a byte of the PDF.

Messages go over its standard streams, each after its length. The first is the PDF, which is answered with
the pages' sizes. Each later one is a page's index, which is answered with a PNG.
"""

import errno
import io
import json
import os
import sys
from typing import IO

WIDTH, MOST_HEIGHT = 1400, 4200  # pixels
MOST_PAGES = 300
MEMORY_BYTES = 1500 * 2**20
CPU_SECONDS = 120  # so that it ends even if the desk has been killed

# It cannot open a file, make a connection, start a program or signal one.
_SYSTEM_CALLS = """read write close fstat lseek brk mmap munmap mremap mprotect madvise futex getrandom getpid
    gettid clock_gettime gettimeofday rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack exit exit_group"""


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(4) + message)
    stream.flush()


def receive(stream: IO[bytes], most: int = 2**32) -> bytes:
    size = int.from_bytes(stream.read(4))
    if not 0 < size <= most or len(message := stream.read(size)) < size:
        raise EOFError
    return message


def confine() -> None:
    """Where there is no seccomp, as on macOS, the PDF is kept from the desk's own process and no more."""
    if sys.platform != "linux":
        return
    import resource

    from ...runtime.sandbox.confinement import seccomp_works

    for limit, most in ((resource.RLIMIT_DATA, MEMORY_BYTES), (resource.RLIMIT_CPU, CPU_SECONDS)):
        resource.setrlimit(limit, (most, most))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if seccomp_works():
        import pyseccomp

        rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
        for name in _SYSTEM_CALLS.split():
            rules.add_rule(pyseccomp.ALLOW, name)
        rules.load()


def main() -> None:
    if sys.platform != "win32":
        os.nice(5)  # markers' keys come first
    import pypdfium2

    def draw(page: pypdfium2.PdfPage) -> bytes:
        width, height = page.get_size()
        picture = page.render(scale=min(WIDTH / width, MOST_HEIGHT / height)).to_pil()
        picture.save(saved := io.BytesIO(), "PNG", compress_level=1)
        return saved.getvalue()

    draw(pypdfium2.PdfDocument.new().new_page(1000, 10))  # whatever drawing imports is imported now
    confine()
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    document = pypdfium2.PdfDocument(receive(requests))
    sizes = [document.get_page_size(index) for index in range(min(len(document), MOST_PAGES))]
    send(answers, json.dumps({"sizes": sizes, "pages": len(document)}).encode())
    while True:
        send(answers, draw(document[int(receive(requests))]))
