import threading
from concurrent.futures import wait

from streamlit.testing.v1 import AppTest


def script(work):
    from functools import partial

    import streamlit as st

    from pages.widgets.background import following, soon

    with following():
        asked = st.text_input("Asked", "first")
        st.text(soon("place", asked, partial(work, asked), patience=0) or "waiting")


def changing(work):
    import streamlit as st

    from pages.widgets.background import change, changes, following

    with following():
        changes()
        if st.button("Change"):
            change("Changing…", work, st.text)


def test_a_slow_change_goes_on_behind_the_page_and_is_followed_up_once():
    free = threading.Event()
    app = AppTest.from_function(changing, args=[lambda: free.wait(60)], default_timeout=60).run()
    assert not app.button[0].click().run().text and "Changing…" in app.get("html")[0].proto.body
    free.set()
    wait(app.session_state["awaited"])
    assert [len(app.run().text) for _ in range(2)] == [1, 0]


def test_work_that_failed_is_tried_again_on_a_click_but_not_when_other_work_arrives():
    tries = []

    def work(asked):
        tries.append(asked)
        raise ValueError

    app = AppTest.from_function(script, args=[work], default_timeout=60).run()
    for _ in range(2):
        wait(app.session_state["awaited"])
        app.session_state["arrived"] = True
        assert app.run().exception and len(tries) == 1
    wait(app.run().session_state["awaited"])
    assert len(tries) == 2


def test_a_page_does_not_wait_and_work_is_done_once_unless_overtaken():
    begun, free, done = threading.Event(), threading.Event(), []

    def work(asked):
        begun.set()
        free.wait(60)
        done.append(asked)
        return asked.upper()

    app = AppTest.from_function(script, args=[work], default_timeout=60).run()
    assert begun.wait(60)
    for asked in ("second", "third"):
        assert app.text_input[0].set_value(asked).run().text[0].value == "waiting"
    free.set()
    wait(app.session_state["awaited"])
    assert app.run().text[0].value == "THIRD"
    assert app.text_input[0].set_value("first").run().text[0].value == "FIRST"
    assert done == ["first", "third"]
