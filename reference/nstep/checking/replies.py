"""What came back for one request."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from nstep.checking.host import REPLY_KINDS


@dataclass(frozen=True)
class Reply:
    """An output, or the reason why there is none."""

    kind: Literal["output", "unsupported", "error"]
    content: Any
    stderr: str = ""
    lost: bool = False
    """Whether it cost the process its life."""
    partial: bool = False
    """Whether only the fields that the output has are asked of it."""

    @classmethod
    def of(cls, message: dict[str, Any]) -> "Reply":
        """Read a message that has the right id. Other fields, and null ones, are ignored."""
        kinds = [kind for kind in REPLY_KINDS if message.get(kind) is not None]
        if len(kinds) != 1:
            problem = "The reply needs exactly one of output, unsupported and error"
            return cls("error", f"{problem}: {excerpt(json.dumps(message))}")
        content = message[kinds[0]]
        if kinds == ["output"]:
            return cls("output", content)
        return cls("unsupported" if kinds == ["unsupported"] else "error", str(content)[-2000:])


def excerpt(text: str, length: int = 120) -> str:
    """The start of a text that may be long."""
    text = text.strip()
    return text if len(text) <= length else text[:length] + "…"
