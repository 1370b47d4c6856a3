"""Acting as a second user of the machine, who is only a numeric id. That takes root."""

import os

import pytest

OTHER_USER = 54321

needs_other_user = pytest.mark.skipif(os.geteuid() != 0, reason="Only root can switch users.")


def foreign_link(link, target):
    """A symbolic link that belongs to the other user."""
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(target)
    os.lchown(link, OTHER_USER, OTHER_USER)
    return link
