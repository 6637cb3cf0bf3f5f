"""What the control socket takes and gives: one JSON object each way."""

from typing import Literal

import msgspec

from tactiled.api.messages import Result, Setup, Status, Verdict


class Request(msgspec.Struct, tag_field="command", kw_only=True, forbid_unknown_fields=True):
    """`sensor` may be left out where the daemon has one."""

    sensor: str | None = None


class GetStatus(Request, tag="status"):
    """Without `sensor`, of every sensor."""


class GetSetup(Request, tag="setup"):
    """The settings in force."""


class GetResult(Request, tag="result"):
    """The last final result."""


class Tare(Request, tag="tare"):
    """Takes what is on the sensor as its rest level."""


class Classify(Request, tag="classify"):
    """Runs the model on the present frame."""


class UseModel(Request, tag="model"):
    """Switches model. A second message part may carry the file, for a daemon that cannot read `path`."""

    path: str
    scale: float | None = None


class Explore(Request, tag="explore"):
    """Starts combining the touches that follow. It ends at the certainty `until`, or at `max_touches`."""

    method: Literal["sum", "max"] = "sum"
    until: float | None = None
    max_touches: int | None = None


class EndExploration(Request, tag="conclude"):
    """Ends the exploration and gives its answer."""


class Borrow(Request, tag="borrow"):
    """Closes the port, until it is given back or `seconds` pass. Asking again renews the loan."""

    seconds: float = 10.0


class GiveBack(Request, tag="return"):
    """Ends a loan."""


AnyRequest = (
    GetStatus
    | GetSetup
    | GetResult
    | Tare
    | Classify
    | UseModel
    | Explore
    | EndExploration
    | Borrow
    | GiveBack
)


class Reply(msgspec.Struct, omit_defaults=True):
    """`ok`, with the field that the request asks for; or `error`."""

    ok: bool
    error: str | None = None
    status: list[Status] | None = None
    setup: Setup | None = None
    result: Result | None = None
    exploration: Verdict | None = None
