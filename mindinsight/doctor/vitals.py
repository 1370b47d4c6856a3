"""One state of a run, as the rules see it."""

from __future__ import annotations

from collections.abc import Mapping
from copy import deepcopy
from functools import cached_property
from typing import Any

from mindinsight.core.errors import InvalidValueError
from mindinsight.doctor import roles
from mindinsight.doctor.following import Tracks
from mindinsight.doctor.roles import ROLES, Role
from mindinsight.doctor.track import Track
from mindinsight.doctor.trend import Trend
from mindinsight.lineage.hyperparameters import hyperparameters
from mindinsight.model.series import Kind
from mindinsight.store.run import Run
from mindinsight.summary.readers import Readers

_OF_VALIDATION: tuple[Role, ...] = ("validation_loss", "validation_score")


class Vitals:
    """`validation` is a run that holds this one's validation. `chosen` are the user's tags."""

    def __init__(
        self,
        run: Run,
        tracks: Tracks,
        chosen: Mapping[str, str],
        validation: Run | None = None,
        is_validation: bool = False,
    ) -> None:
        self.run, self.is_validation = run, is_validation
        self._tracks, self._known = tracks, dict[tuple[str, str], Track]()
        tags = run.tags(Kind.SCALAR)
        found = {} if is_validation else roles.candidates(tags)
        self.places = {role: [(run, tag) for tag in own] for role, own in found.items()}
        """For each role its series, the likeliest first."""
        if validation:
            held_out = roles.candidates(validation.tags(Kind.SCALAR), "val ")
            for role in set(_OF_VALIDATION).intersection(held_out):
                self.places[role] = [(validation, tag) for tag in held_out[role]]
        for role in (role for role in ROLES if role in chosen and not is_validation):
            if (tag := chosen[role]) in tags or not tag:
                self.places[role] = [(run, tag)] if tag else []
        self.must_fall = chosen.get("loss") in tags or not roles.has_moving_target(tags)

    def place(self, role: Role) -> tuple[Run, str] | None:
        """Of equally plain names, the one with the most points."""
        places = self.places.get(role) or []
        plainest = [one for one in places if roles.oddity(one[1]) == roles.oddity(places[0][1])]
        if len(plainest) < 2:
            return next(iter(plainest), None)
        return max(plainest, key=lambda one: self.track_of(*one).count)

    def track_of(self, run: Run, tag: str) -> Track:
        if (run.name, tag) not in self._known:
            self._known[run.name, tag] = self._tracks.of(run, tag)
        return self._known[run.name, tag]

    def track(self, role: Role, least: int = 1) -> Track | None:
        """None unless it has so many finite values."""
        track = (place := self.place(role)) and self.track_of(*place)
        return track if track and track.count >= least else None

    @cached_property
    def loss(self) -> Trend | None:
        """The training loss, if it is meant to fall."""
        track = self.track("loss", 3) if self.must_fall else None
        return Trend(track) if track else None

    @cached_property
    def clock(self) -> Track | None:
        """A series whose times tell the training's pace."""
        first = next(iter(self.run.tags(Kind.SCALAR)), None)
        known = self.track("loss") or self.track("learning_rate")
        return known or (None if first is None else self.track_of(self.run, first))


class RuleInput(Readers):
    """What a user's rule is given."""

    def __init__(self, vitals: Vitals) -> None:
        super().__init__(vitals.run)
        self._vitals = vitals

    @property
    def hyperparameters(self) -> dict[str, Any]:
        return deepcopy(dict(hyperparameters(self._run)))

    def tag_of(self, role: Role) -> str | None:
        """The scalar of this run that has a role, such as `loss`."""
        if role not in ROLES:
            raise InvalidValueError(f"{role!r} is no role. Use one of: {', '.join(ROLES)}.")
        place = self._vitals.place(role)
        return place[1] if place and place[0] is self._run else None
