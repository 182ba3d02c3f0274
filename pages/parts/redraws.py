"""Sends the browser only what a rerun changed.

Streamlit announces a rerun's start, sends every element again and announces the end, and its front
end renders the whole screen after each of the three. When a quick rerun leaves the layout as it
was, the changed elements alone have the same effect. Any other rerun is passed on untouched.
"""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass, field

from starlette.websockets import WebSocket
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.Slider_pb2 import Slider
from streamlit.runtime import runtime
from streamlit.runtime.scriptrunner_utils.script_run_context import enqueue_message
from streamlit.runtime.session_manager import SessionClientDisconnectedError
from streamlit.runtime.state.common import user_key_from_element_id
from streamlit.web.server.starlette import starlette_websocket

_PATIENCE_SECONDS = 0.15
_REPLIES = {"file_urls_response", "backend_operation_response", "heartbeat_ack"}
_FRAME = {"navigation", "page_config_changed", "logo"}


def note_change(key: str, value: object) -> None:
    """Say that the user changed a widget. The note travels in order with the run's messages."""
    position = value if isinstance(value, int | float) else None
    note = ForwardMsg()
    note.parent_message.message = json.dumps([key, position])
    enqueue_message(note)


@dataclass
class _Screen:
    """What a run drew. `layout` is whatever sending an element again cannot change."""

    layout: list[object] = field(default_factory=list)
    deltas: list[ForwardMsg] = field(default_factory=list)


def _screen_of(run: list[ForwardMsg]) -> _Screen | None:
    """None unless the run drew a whole screen that then stays still."""
    screen = _Screen()
    for message in run:
        kind, path = message.WhichOneof("type"), list(message.metadata.delta_path)
        if kind == "delta":
            delta = message.delta
            screen.layout += [path, delta.WhichOneof("type"), delta.add_block.WhichOneof("type")]
            screen.deltas.append(message)
        elif kind in _FRAME:
            screen.layout.append(message.hash)
        elif kind not in {"new_session", "session_status_changed", "script_finished"}:
            return None
    paths = {tuple(message.metadata.delta_path) for message in screen.deltas}
    is_whole = any(_ends(message, ForwardMsg.FINISHED_SUCCESSFULLY) for message in run)
    return screen if is_whole and len(paths) == len(screen.deltas) else None


def _ends(message: ForwardMsg, status: int) -> bool:
    return message.HasField("script_finished") and message.script_finished == status


class Redraws:
    """One connection's messages. A run is held back while its changes alone might do."""

    def __init__(self) -> None:
        self.is_holding = False
        self._shown: _Screen | None = None
        self._run: list[ForwardMsg] = []
        self._changed: dict[str, float | None] = {}

    def accept(self, message: ForwardMsg) -> list[ForwardMsg]:
        """The messages to send now."""
        kind = message.WhichOneof("type")
        if kind == "parent_message":
            self._changed.update([json.loads(message.parent_message.message)])
            return []
        if kind == "new_session":
            return self._start(message)
        if kind in _REPLIES or not self._run:
            return [message]
        self._run.append(message)
        status = message.session_status_changed
        if kind == "session_status_changed" and not status.script_is_running:
            return self._finish()
        return [] if self.is_holding else [message]

    def release(self) -> list[ForwardMsg]:
        """Stop waiting for the run to end."""
        held = list(self._run) if self.is_holding else []
        self.is_holding, self._shown = False, None
        return held

    def _start(self, message: ForwardMsg) -> list[ForwardMsg]:
        if self._shown and not message.metadata.run.fragment_ids:
            # The browser saw nothing of a held run, and need not. It must hear that one is on.
            statuses = [one for one in self._run if one.HasField("session_status_changed")]
            self._run, self.is_holding = [message, *statuses], True
            return []
        held = self.release()
        self._run = [message]
        return [*held, message]

    def _finish(self) -> list[ForwardMsg]:
        run, changed, before = self._run, self._changed, self._shown
        if before and any(_ends(one, ForwardMsg.FINISHED_EARLY_FOR_RERUN) for one in run):
            return []
        held, after = self.release() or run[-1:], _screen_of(run)
        self._run, self._changed, self._shown = [], {}, after
        if not (before and after and before.layout == after.layout):
            return held
        pairs = zip(before.deltas, after.deltas, strict=True)
        return [new for old, new in pairs if _is_news(old, new, changed)] or run[-1:]


def _is_news(old: ForwardMsg, new: ForwardMsg, changed: dict[str, float | None]) -> bool:
    """A widget that the user changed is put right, unless it is a slider whose move stands.

    Telling that slider its own position would undo a further key press.
    """
    element = new.delta.new_element
    kind = element.WhichOneof("type")
    widget = getattr(element, kind) if kind else new.delta.add_block
    key = user_key_from_element_id(getattr(widget, "id", ""))
    if key not in changed:
        return bool(old.hash != new.hash)
    moved = Slider()
    moved.CopyFrom(old.delta.new_element.slider)
    moved.value[:] = element.slider.value
    return moved != element.slider or list(moved.value) != [changed[key]]


class _Client(starlette_websocket.StarletteSessionClient):
    def __init__(self, websocket: WebSocket) -> None:
        super().__init__(websocket)
        self._redraws = Redraws()
        self._timer: asyncio.TimerHandle | None = None

    def write_forward_msg(self, msg: ForwardMsg) -> None:
        self._send(self._redraws.accept(msg))

    def _lose_patience(self) -> None:
        with suppress(SessionClientDisconnectedError):
            self._send(self._redraws.release())

    def _send(self, messages: list[ForwardMsg]) -> None:
        if self._redraws.is_holding and not self._timer:
            loop = asyncio.get_running_loop()
            self._timer = loop.call_later(_PATIENCE_SECONDS, self._lose_patience)
        elif self._timer and not self._redraws.is_holding:
            self._timer.cancel()
            self._timer = None
        for message in messages:
            super().write_forward_msg(message)


def install() -> None:
    starlette_websocket.StarletteSessionClient = _Client  # type: ignore[misc]
    runtime.MESSAGE_FLUSH_INTERVAL_SECS = 0.001  # type: ignore[attr-defined, misc]
