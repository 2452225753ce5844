"""Gives a job stream sockets that connect to its own sockets and to nothing else.

The supervisor makes each socket and keeps a descriptor for it until it is connected, so it can bind and
connect the socket itself. Ports and abstract names are the job's own: each stands for a real address that
the supervisor picks, so two jobs can both use port 8000.
"""

import contextlib
import errno
import ipaddress
import os
import socket
import struct
from dataclasses import dataclass
from functools import partial
from socket import AF_INET, AF_INET6, AF_UNIX, SOL_SOCKET

from .calls import PROCEED, Answer, Call, Handler, Refusal, system_error
from .job_folder import JobFolder
from .members import Members

MAX_UNCONNECTED, MAX_NAMES = 512, 4096
BACKLOG = 256  # ample, because the supervisor would wait with the caller for room in the queue
TCP_MD5SIG_EXT = 32


@dataclass
class Unconnected:
    socket: socket.socket
    name: int | str | None = None  # the port or abstract name by which the job knows it
    host: str = ""  # to which the job has bound it


class Sockets:
    def __init__(self, folder: JobFolder, members: Members) -> None:
        self.folder, self.members = folder, members
        self.key = os.urandom(16)
        self.held: dict[int, Unconnected] = {}  # by inode
        self.addresses: dict[tuple[str, int], bytes] = {}  # as the job is to see them, by end and inode

    def handlers(self) -> dict[str, Handler]:
        return {
            "socket": self._create,
            "socketpair": self._refuse_datagrams,
            "bind": self._bind,
            "listen": self._listen,
            "connect": self._connect,
            "getsockname": partial(self._tell_address, "local"),
            "getpeername": partial(self._tell_address, "peer"),
        }

    def close(self) -> None:
        for each in self.held.values():
            each.socket.close()

    def drop_closed(self) -> None:
        """Close our descriptors for the sockets that the job has closed."""
        if not self.held:
            return
        links = set()
        for pid in self.members.find():
            with contextlib.suppress(OSError):
                for name in os.listdir(f"/proc/{pid}/fd"):
                    with contextlib.suppress(OSError):
                        links.add(os.readlink(f"/proc/{pid}/fd/{name}"))
        for inode in [inode for inode in self.held if f"socket:[{inode}]" not in links]:
            self.held.pop(inode).socket.close()

    def _refuse_datagrams(self, call: Call) -> Answer:
        """Each datagram carries its own address, in memory that a filter cannot see."""
        raise Refusal("open a datagram socket, as a look-up of a host's name does", errno.EACCES)

    def _create(self, call: Call) -> Answer:
        family, flags, protocol = map(call.integer, range(3))
        if family not in (AF_UNIX, AF_INET, AF_INET6):
            raise system_error(errno.EAFNOSUPPORT)
        if (kind := flags & 0xF) != socket.SOCK_STREAM and (family, kind) != (AF_UNIX, socket.SOCK_SEQPACKET):
            return self._refuse_datagrams(call)
        if protocol not in (0, socket.IPPROTO_TCP):
            raise system_error(errno.EPROTONOSUPPORT)
        if len(self.held) >= MAX_UNCONNECTED:
            self.drop_closed()
        if len(self.held) >= MAX_UNCONNECTED:
            raise Refusal(f"keep more than {MAX_UNCONNECTED} unconnected sockets", errno.EMFILE)
        made = socket.socket(family, kind)
        os.set_blocking(made.fileno(), not flags & socket.SOCK_NONBLOCK)
        self.held[os.fstat(made.fileno()).st_ino] = Unconnected(made)
        return call.give(os.dup(made.fileno()), flags & socket.SOCK_CLOEXEC)

    def _inode(self, call: Call) -> int:
        try:
            link = os.readlink(call.link(call.integer(0)))
        except FileNotFoundError:
            raise system_error(errno.EBADF) from None
        if not link.startswith("socket:["):
            raise system_error(errno.ENOTSOCK)
        return int(link[8:-1])

    def _subject(self, call: Call, if_connected: int) -> tuple[int, Unconnected, bytes]:
        """The socket's inode, our hold on it, and the address that the call names."""
        if (inode := self._inode(call)) not in self.held:
            raise system_error(if_connected)
        address = call.read(1, max(2, min(call.integer(2), 110)))
        if struct.unpack_from("H", address)[0] != self.held[inode].socket.family:
            raise system_error(errno.EAFNOSUPPORT)
        return inode, self.held[inode], address

    def _remember(self, end: str, inode: int, address: bytes) -> None:
        if len(self.addresses) >= MAX_NAMES:
            del self.addresses[next(key for key in self.addresses if key[1] not in self.held)]
        self.addresses[end, inode] = address

    def _tell_address(self, end: str, call: Call) -> Answer:
        if (address := self.addresses.get((end, self._inode(call)))) is None:
            return PROCEED
        call.write(1, address[: struct.unpack("I", call.read(2, 4))[0]])
        call.write(2, struct.pack("I", len(address)))
        return 0

    def _named(self, name: int | str) -> list[Unconnected]:
        if any(each.name == name for each in self.held.values()):
            self.drop_closed()
        return [each for each in self.held.values() if each.name == name]

    def _bind(self, call: Call) -> Answer:
        inode, held, address = self._subject(call, errno.EINVAL)
        if held.socket.family != AF_UNIX:
            host, port = _host_and_port(address)
            self._bind_port(held, host, port)
            address = address[:2] + struct.pack("!H", held.name) + address[4:]
        elif path := _path_in(address):
            self._bind_path(held, self.folder.private(path) or call.path(path))
            address = address[:2] + os.fsencode(path) + b"\0"
        else:
            address += b"" if address[2:] else b"\0%05x" % (inode & 0xFFFFF)  # it asks for any name
            if self._named(name := address.hex()):
                raise system_error(errno.EADDRINUSE)
            self._bind_path(held, self._file_of(held))
            held.name = name
        self._remember("local", inode, address)
        return 0

    def _file_of(self, held: Unconnected) -> str:
        """Stands for an abstract name, which every process on the machine could reach."""
        return self.folder.place_in("sockets", str(os.fstat(held.socket.fileno()).st_ino))

    def _bind_path(self, held: Unconnected, path: str) -> None:
        with self.folder.entry(path, "make the socket") as entry:
            held.socket.bind(entry)

    def _bind_port(self, held: Unconnected, host: str, port: int) -> None:
        own = held.socket
        shares = own.getsockopt(SOL_SOCKET, socket.SO_REUSEPORT)
        for other in self._named(port):
            overlaps = other.socket.family == own.family and (other.host == host or not (other.host and host))
            if overlaps and not (shares and other.socket.getsockopt(SOL_SOCKET, socket.SO_REUSEPORT)):
                raise system_error(errno.EADDRINUSE)
        _bind_to_loopback(own, self.key, both_families=not host)
        held.name, held.host = port or own.getsockname()[1], host

    def _listen(self, call: Call) -> Answer:
        inode = self._inode(call)
        if not (held := self.held.get(inode)):
            if ("local", inode) in self.addresses and ("peer", inode) not in self.addresses:
                return 0  # it is listening already
            raise system_error(errno.EINVAL)
        if held.socket.family != AF_UNIX and not held.socket.getsockname()[1]:
            self._bind_port(held, "", 0)
        held.socket.listen(BACKLOG)
        if held.name is None:  # it is found by its file from now on
            self.held.pop(inode).socket.close()
        return 0

    def _connect(self, call: Call) -> Answer:
        inode, held, address = self._subject(call, errno.EISCONN)
        if held.socket.family != AF_UNIX:
            error = self._connect_port(held.socket, *_host_and_port(address))
        else:
            if path := _path_in(address):
                path, address = self.folder.private(path) or call.path(path), address + b"\0"
            elif listeners := self._named(address.hex()):
                path = self._file_of(listeners[0])
            else:
                raise Refusal("connect to an abstract socket that is not the job's", errno.ECONNREFUSED)
            with self.folder.file(path, "connect to") as file:
                error = held.socket.connect_ex(file)
        if error in (0, errno.EINPROGRESS):
            self._remember("peer", inode, address)
            self.held.pop(inode).socket.close()
        if error:
            raise system_error(error)
        return 0

    def _connect_port(self, client: socket.socket, host: str, port: int) -> int:
        for held in sorted(self._named(port), key=lambda each: each.socket.family != client.family):
            server = held.socket
            if not server.getsockopt(SOL_SOCKET, socket.SO_ACCEPTCONN):
                continue
            real_host, real_port = server.getsockname()[:2]
            if real_host != "::1":
                real_host = "127.0.0.1" if client.family == AF_INET else "::ffff:127.0.0.1"
            elif client.family == AF_INET:
                continue
            if not client.getsockname()[1]:
                _bind_to_loopback(client, self.key, both_families=real_host != "::1")
            return client.connect_ex((real_host, real_port))
        raise Refusal(f"connect to port {port}, on which the job is not listening", errno.ECONNREFUSED)


def _path_in(address: bytes) -> str:
    """Empty for an abstract name."""
    return os.fsdecode(address[2:].partition(b"\0")[0])


def _host_and_port(address: bytes) -> tuple[str, int]:
    """The host is empty for "any address"."""
    family, port = struct.unpack_from("H", address)[0], int.from_bytes(address[2:4])
    packed = address[4:8].ljust(4, b"\0") if family == AF_INET else address[8:24].ljust(16, b"\0")
    host = ipaddress.ip_address(packed)
    host = getattr(host, "ipv4_mapped", None) or host
    if not (host.is_loopback or host.is_unspecified):
        raise Refusal(f"use the network ({host})", errno.ENETUNREACH)
    return "" if host.is_unspecified else str(host), port


def _bind_to_loopback(own: socket.socket, key: bytes, both_families: bool) -> None:
    """To a free port. Loopback is open to every user, so the socket takes only packets signed with `key`."""
    if own.family == AF_INET:
        host = "127.0.0.1"
    elif both_families and not own.getsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY):
        host = "::ffff:127.0.0.1"
    else:
        host = "::1"
    packed = socket.inet_pton(own.family, host)
    peers = struct.pack("H2x" if own.family == AF_INET else "H6x", own.family) + packed
    by_prefix, every_address = 1, 0
    option = struct.pack("128sBBHi80s", peers, by_prefix, every_address, len(key), 0, key)
    try:
        own.setsockopt(socket.IPPROTO_TCP, TCP_MD5SIG_EXT, option)
    except OSError:
        raise Refusal("open a TCP port, because this kernel cannot keep it private", errno.EACCES) from None
    own.bind((host, 0))
