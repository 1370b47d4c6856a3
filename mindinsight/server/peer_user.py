"""Which user of this machine is at the other end of a TCP connection.

Linux tells that through sock_diag(7), in constant time. /proc/net/tcp would list every socket.
"""

from __future__ import annotations

import os
import socket
import struct
import sys
from contextlib import suppress

_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST = 4, 20, 1
_ALL_STATES, _NO_COOKIE = 0xFFFFFFFF, 0xFFFFFFFF_FFFFFFFF
_TCP_LISTEN = 10
_TIMEOUT_SECONDS = 1

_HEADER = struct.Struct("=IHH8x")  # nlmsghdr: length, type, flags
_REQUEST = struct.Struct("=BB2xI")  # inet_diag_req_v2: family, protocol, states
_SOCKET_ID = struct.Struct("!HH16s16s4xQ")  # inet_diag_sockid: ports, addresses, cookie
_ANSWER = struct.Struct("=xB62xII")  # inet_diag_msg: state, user id, inode


def peer_user(connection: socket.socket) -> int | None:
    """The id of the user who opened the other end.

    None if that end is on another machine or is already closed, or if the system does not tell.
    """
    if sys.platform != "linux":
        return None
    try:
        answer = _describe_other_end(connection)
        # This fails if the connection was reset. The answer may then be about a newer one.
        connection.getpeername()
    except OSError:
        return None
    if _HEADER.unpack_from(answer)[1] != _SOCK_DIAG_BY_FAMILY:  # There is no such socket.
        return None
    state, user, inode = _ANSWER.unpack_from(answer, _HEADER.size)
    # A closed socket has no inode, and may be reported as root's. If no connection matches,
    # the kernel describes any socket that listens on that port.
    return int(user) if inode and state != _TCP_LISTEN else None


def can_identify_peers(host: str) -> bool:
    """Whether `peer_user` works on a loopback address, as tried on a connection of our own."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with suppress(OSError), socket.create_server((host, 0), family=family) as listener:
        client = socket.create_connection(listener.getsockname()[:2], _TIMEOUT_SECONDS)
        with client, listener.accept()[0] as connection:
            return sys.platform == "linux" and peer_user(connection) == os.geteuid()
    return False


def _describe_other_end(connection: socket.socket) -> bytes:
    family = connection.family
    peer_host, peer_port = connection.getpeername()[:2]
    local_host, local_port = connection.getsockname()[:2]
    hosts = (socket.inet_pton(family, host) for host in (peer_host, local_host))
    request = _REQUEST.pack(family, socket.IPPROTO_TCP, _ALL_STATES)
    request += _SOCKET_ID.pack(peer_port, local_port, *hosts, _NO_COOKIE)
    header = _HEADER.pack(_HEADER.size + len(request), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        kernel.settimeout(_TIMEOUT_SECONDS)
        kernel.send(header + request)
        return kernel.recv(8192)
