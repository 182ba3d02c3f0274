"""Long work, run outside the script thread so that no click or change of screen ends it.

A browser has one job in each named slot. A job's key stands for everything its result depends
on: asking for another key cancels the job and drops its result.
"""

import logging
import threading
from collections.abc import Callable
from typing import Any, Generic, Literal, TypeVar

import streamlit as st

from core.errors import InputError
from core.progress import Cancelled, Progress
from pages.parts import failures
from pages.parts.sessions import browser_state
from pages.parts.text import md

T = TypeVar("T")
QUICK_SECONDS = 0.15
POLL_SECONDS = 0.3
_DRAWING_SECONDS = 0.06


class Job(Generic[T]):
    """One run of `work`, which gets a `Progress` and must not call Streamlit.

    Work that catches `Cancelled` and returns what it has so far counts as done. A job that
    `is_early` may never be wanted, so it lets the screen be drawn first.
    """

    def __init__(
        self, slot: str, key: object, work: Callable[[Progress], T], *, is_early: bool = False
    ) -> None:
        self.slot, self.key = slot, key
        self.status: Literal["running", "done", "cancelled", "failed"] = "running"
        self.share, self.activity = 0.0, ""
        self.result: T | None = None
        self.message = ""
        self.stopping = False
        self._wanted = threading.Event()
        delay = _DRAWING_SECONDS * is_early
        self._thread = threading.Thread(target=self._run, args=[work, delay], daemon=True)
        self._thread.start()
        self._waited_for = False

    @property
    def running(self) -> bool:
        return self.status == "running"

    def cancel(self) -> None:
        """Stop the work the next time it reports progress."""
        self.stopping = True

    def wait(self, seconds: float) -> bool:
        """Whether the job ended within this time."""
        self._wanted.set()
        self._thread.join(seconds)
        return not self.running

    def is_quick(self) -> bool:
        """Whether the job has ended. The first call gives it a moment, and later ones do not."""
        seconds, self._waited_for = 0 if self._waited_for else QUICK_SECONDS, True
        return self.wait(seconds)

    def _report(self, share: float, activity: str) -> None:
        if self.stopping:
            raise Cancelled
        self.share, self.activity = min(1.0, max(0.0, float(share))), activity

    def _run(self, work: Callable[[Progress], T], delay: float) -> None:
        self._wanted.wait(delay)
        try:
            self.result = work(self._report)
            self.status = "done"
        except Cancelled:
            self.status = "cancelled"
        except BaseException as error:  # a panic in a compiled library is not an Exception
            if not isinstance(error, InputError):
                logging.getLogger(__name__).exception("A job failed")
            self.message = failures.explain(error)
            self.status = "failed"


class Board:
    """One browser's jobs, by slot."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job[Any]] = {}
        self._lock = threading.RLock()

    def find(self, slot: str, key: object) -> Job[Any] | None:
        with self._lock:
            if slot in self._jobs and self._jobs[slot].key != key:
                self.forget(slot)
            return self._jobs.get(slot)

    def start(
        self, slot: str, key: object, work: Callable[[Progress], T], *, is_early: bool = False
    ) -> Job[T]:
        with self._lock:
            if self.find(slot, key) is None:
                self._jobs[slot] = Job(slot, key, work, is_early=is_early)
            return self._jobs[slot]

    def forget(self, slot: str) -> None:
        with self._lock:
            if job := self._jobs.pop(slot, None):
                job.cancel()

    def close(self) -> None:
        with self._lock:
            for slot in list(self._jobs):
                self.forget(slot)


def start(
    slot: str, key: object, work: Callable[[Progress], T], *, is_early: bool = False
) -> Job[T]:
    """The job with this key, started if there is none. Keys are compared with `==`."""
    return browser_state(Board).start(slot, key, work, is_early=is_early)


def find(slot: str, key: object) -> Job[Any] | None:
    """The job with this key, if it was started. A job with another key is forgotten."""
    return browser_state(Board).find(slot, key)


def forget(slot: str) -> None:
    """Cancel the slot's job and drop its result, so that the same key can run again."""
    browser_state(Board).forget(slot)


def forget_all() -> None:
    """Cancel all this browser's jobs and drop their results, as when the cohort changes."""
    browser_state(Board).close()


def run(slot: str, key: object, work: Callable[[Progress], T], *, label: str) -> T | None:
    """The result of work that starts by itself. Until there is one, draw why and return None."""
    job = start(slot, key, work)
    result = watch(job, label=label)
    if job.status in {"cancelled", "failed"}:
        st.button("Try again", key=f"retry-{slot}", on_click=forget, args=[slot])
    return result


def watch(
    job: Job[T], *, label: str, live: Callable[[], object] | None = None, has_cancel: bool = True
) -> T | None:
    """The job's result. Until there is one, draw its progress or its end and return None.

    `live` is drawn under the bar at each poll. The whole screen reruns when the job ends.
    """
    if not job.is_quick():
        _draw_progress(job, label, live, has_cancel)
        return None
    if job.status == "failed":
        failures.show_message(job.message)
    elif job.status == "cancelled":
        st.info(f"{md(label)} was cancelled.", icon=":material/cancel:")
    return job.result


def _draw_progress(
    job: Job[Any], label: str, live: Callable[[], object] | None, has_cancel: bool
) -> None:
    polling = False

    @st.fragment(run_every=POLL_SECONDS)
    def poll() -> None:
        # A rerun from the first drawing would cut the screen short and lose a click.
        if polling and not job.running:
            st.rerun()
        activity = "stopping" if job.stopping else job.activity
        with st.container(key=f"job-{job.slot}", horizontal=True, vertical_alignment="bottom"):
            st.progress(job.share, md(f"{label}: {activity}" if activity else label))
            if has_cancel:
                key = f"cancel-{job.slot}"
                st.button("Cancel", key=key, on_click=job.cancel, disabled=job.stopping)
        if live:
            live()

    poll()
    polling = True
