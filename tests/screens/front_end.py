"""Streamlit's messages, and a model of what its front end does with them."""

import json
from dataclasses import dataclass

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.forward_msg_cache import populate_hash_if_needed

PAGES = "ABC"
WHOLE, FOR_RERUN = ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_EARLY_FOR_RERUN


def hashed(**content):
    message = ForwardMsg(**content)
    populate_hash_if_needed(message)
    return message


def deltas(path, drawing):
    """A string is a text, None a blank, a list a block, and a dict any other element."""
    if isinstance(drawing, list):
        key = f"$$ID-0-screen-{PAGES[path[1]]}" if len(path) == 2 else ""
        delta = {"add_block": {"flex_container": {}, "id": key}}
    elif isinstance(drawing, dict):
        delta = {"new_element": drawing}
    else:
        delta = {"new_element": {"text": {"body": drawing}} if drawing else {"empty": {}}}
    yield hashed(delta=delta, metadata={"delta_path": path})
    for place, child in enumerate(drawing if isinstance(drawing, list) else ()):
        yield from deltas([*path, place], child)


def note(**news):
    return ForwardMsg(parent_message={"message": json.dumps(news)})


def places(screen, page):
    """The screen in its page's place, and blanks in the others."""
    for place, name in enumerate(PAGES):
        yield from deltas([0, place], screen if name == page else None)


def status(*, is_running):
    return ForwardMsg(session_status_changed={"script_is_running": is_running})


def run(screen, page="A", *, notes=(), ending=WHOLE, fragments=()):
    """A run that draws `screen` in its page's place, or nothing if that is None."""
    start = ForwardMsg(
        new_session={"page_script_hash": page}, metadata={"run": {"fragment_ids": fragments}}
    )
    navigation = hashed(navigation={"page_script_hash": page})
    body = [] if screen is None else [navigation, *places(screen, page)]
    end = ForwardMsg(script_finished=ending)
    return [start, status(is_running=True), *notes, *body, end, status(is_running=False)]


@dataclass
class Element:
    """A block has a list of children, and a blank has neither those nor a text."""

    text: str = ""
    children: list | None = None
    is_fresh: bool = True

    def seen(self):
        if self.children is None:
            return self.text
        return [child.seen() for child in self.children if child.text or child.children is not None]

    def walk(self):
        yield self
        for child in self.children or ():
            yield from child.walk()


class Browser:
    """A whole run that ends well removes what it did not send, and so does one on another page."""

    def __init__(self):
        self.main, self.page, self.is_running = Element(children=[]), "", False

    @property
    def screens(self):
        """What is not hidden, by page."""
        places = zip(PAGES, self.main.children, strict=False)
        return {page: one.seen() for page, one in places if one.children and one.children[0].text}

    @property
    def has_gap(self):
        return any(one.children and not one.seen() for one in self.open_screen.walk())

    @property
    def open_screen(self):
        return self.main.children[PAGES.index(self.page)]

    def receive(self, message):
        kind = message.WhichOneof("type")
        if kind == "new_session":
            if message.new_session.page_script_hash != self.page:
                self.main, self.page = Element(children=[]), message.new_session.page_script_hash
            for element in self.main.walk():
                element.is_fresh = False
        elif kind == "navigation":
            self.page = message.navigation.page_script_hash
        elif kind == "delta":
            self._apply(message)
        elif kind == "session_status_changed":
            self.is_running = message.session_status_changed.script_is_running
        elif message.script_finished == WHOLE:
            for element in self.main.walk():
                if element.children:
                    element.children = [one for one in element.children if one.is_fresh]

    def _apply(self, message):
        _, *route, place = message.metadata.delta_path
        parent = self.main
        for step in route:
            parent = parent.children[step]
        assert place <= len(parent.children)
        new = Element(message.delta.new_element.text.body)
        if message.delta.HasField("add_block"):
            old = parent.children[place : place + 1]
            new.children = (old and old[0].children) or []
        parent.children[place : place + 1] = [new]
