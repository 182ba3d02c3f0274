"""Whatever is left out of a rerun, the browser ends up with the screen that was drawn."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.forward_msg_cache import populate_hash_if_needed

from pages.parts.redraws import Redraws


def element(place, **content):
    message = ForwardMsg(delta={"new_element": content}, metadata={"delta_path": [0, place]})
    populate_hash_if_needed(message)
    return message


def texts(words):
    return [element(place, text={"body": word}) for place, word in enumerate(words)]


def slider(value):
    return element(0, slider={"id": "$$ID-0-k", "value": [value], "set_value": True})


def moved_to(value):
    return ForwardMsg(parent_message={"message": json.dumps(["k", value])})


def status(*, is_running):
    return ForwardMsg(session_status_changed={"script_is_running": is_running})


def run(body, ending=ForwardMsg.FINISHED_SUCCESSFULLY, fragments=()):
    start = ForwardMsg(new_session={}, metadata={"run": {"fragment_ids": fragments}})
    end = ForwardMsg(script_finished=ending)
    return [start, status(is_running=True), *body, end, status(is_running=False)]


def sent_of_last(*runs):
    redraws = Redraws()
    return [[sent for one in each for sent in redraws.accept(one)] for each in runs][-1]


class Browser:
    """Streamlit's front end: a whole run that ends well removes what it did not send."""

    def __init__(self):
        self.elements, self.fresh, self.is_running = {}, set(), False

    def receive(self, messages):
        for message in messages:
            kind = message.WhichOneof("type")
            if kind == "new_session":
                self.fresh = set()
            elif kind == "delta":
                place = message.metadata.delta_path[1]
                self.elements[place] = message.delta.new_element.text.body
                self.fresh.add(place)
            elif kind == "session_status_changed":
                self.is_running = message.session_status_changed.script_is_running
            elif message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                self.elements = {place: self.elements[place] for place in self.fresh}


@settings(max_examples=500)
@given(
    st.lists(
        st.tuples(
            st.text("ab", min_size=2, max_size=3),
            st.sampled_from(["whole", "whole", "rerun", "replaced", "fragment"]),
            st.none() | st.integers(0, 6),
        )
    )
)
def test_the_browser_shows_what_it_would_if_it_got_everything(runs):
    redraws, ours, plain = Redraws(), Browser(), Browser()
    for words, kind, impatient_after in runs:
        messages = {
            "whole": run(texts(words)),
            "rerun": run(texts(words), ForwardMsg.FINISHED_EARLY_FOR_RERUN),
            "replaced": run(texts(words))[:-2],
            "fragment": run(texts(words[0]), ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY, ["f"]),
        }[kind]
        if plain.is_running:
            del messages[1]
        plain.receive(messages)
        for number, message in enumerate(messages):
            ours.receive(redraws.accept(message))
            if number == impatient_after and redraws.is_holding:
                ours.receive(redraws.release())
        if kind == "whole":
            assert (ours.elements, ours.is_running) == (dict(enumerate(words)), False)
        elif not redraws.is_holding:
            assert (ours.elements[0], ours.is_running) == (words[0], plain.is_running)


def test_only_the_changed_element_is_sent():
    assert sent_of_last(run(texts("abc")), run(texts("axc"))) == [texts("ax")[1]]


def test_another_layout_is_sent_whole():
    assert sent_of_last(run(texts("abc")), run(texts("ab"))) == run(texts("ab"))


def test_a_slider_is_left_alone_unless_its_move_was_refused():
    accepted = sent_of_last(run([slider(3)]), run([moved_to(4), slider(4)]))
    refused = sent_of_last(run([slider(3)]), run([moved_to(4), slider(3)]))
    assert accepted == [status(is_running=False)]
    assert refused == [slider(3)]


def test_a_reply_does_not_wait_for_the_run():
    reply = ForwardMsg(file_urls_response={"response_id": "1"})
    assert sent_of_last(run(texts("a")), [*run(texts("b"))[:-2], reply]) == [reply]
