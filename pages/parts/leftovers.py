"""What Streamlit would hold for longer, or more often, than it needs."""

from tempfile import SpooledTemporaryFile
from typing import Any

from starlette import formparsers
from streamlit.runtime.state.session_state import WStates, _is_stale_widget

_remove_stale_values = WStates.remove_stale_widgets


def avoid() -> None:
    vars(formparsers)["SpooledTemporaryFile"] = _Upload
    WStates.remove_stale_widgets = _remove_stale_widgets  # type: ignore[method-assign]


class _Upload(SpooledTemporaryFile[bytes]):
    """Hands its bytes over. Streamlit reads an upload whole, which would otherwise copy it."""

    def read(self, size: int = -1) -> bytes:
        buffer: Any = self._file
        buffer.getvalue()  # trims the buffer to its content, which a whole read then shares
        return super().read(size)


def _remove_stale_widgets(
    self: WStates, active_widget_ids: frozenset[str], fragment_ids_this_run: list[str] | None
) -> None:
    """Streamlit keeps the callbacks of every widget it ever drew, and so their files and jobs."""
    _remove_stale_values(self, active_widget_ids, fragment_ids_this_run)
    for name, widget in list(self.widget_metadata.items()):
        is_listener = widget.value_type == "json_trigger_value"  # never counted as drawn
        if not is_listener and _is_stale_widget(widget, active_widget_ids, fragment_ids_this_run):
            del self.widget_metadata[name]
