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
