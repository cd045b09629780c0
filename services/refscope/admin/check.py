"""One finding of `refscope doctor`."""

from typing import Literal

import msgspec

Status = Literal["ok", "warning", "failed"]


class Check(msgspec.Struct, frozen=True):
    name: str
    status: Status
    detail: str
    advice: str = ""
