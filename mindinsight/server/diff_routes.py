"""Routes."""

from mindinsight.server.routing import Route

ROUTES: tuple[Route, ...] = ()
