"""Acting as a second user of the machine, who is only a numeric id. That takes root."""

import os

import pytest

from tests.support.processes import script

OTHER_USER = 54321

_CLIENT = f"""
import encodings.idna, os, socket, sys
os.setuid({OTHER_USER})
host, port, request, waits = sys.argv[1:]
with socket.create_connection((host, int(port))) as connection:
    connection.sendall(request.encode())
    if waits == "True":
        print(connection.makefile(errors="replace").read())
"""

needs_other_user = pytest.mark.skipif(os.geteuid() != 0, reason="Only root can switch users.")


def foreign_link(link, target):
    """A symbolic link that belongs to the other user."""
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(target)
    os.lchown(link, OTHER_USER, OTHER_USER)
    return link


def send_as_other_user(port, request, host="127.0.0.1", waits=True):
    """Send text from a process of the other user, and return all that the server answers."""
    return script(_CLIENT, host, port, request, waits).stdout
