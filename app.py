"""HateLens. Start it with `streamlit run app.py`, or with `hatelens`."""

import streamlit as st

from pages.widgets.server import server_options
from pages.widgets.shell import PAGES, show


def main() -> None:
    show(PAGES)


# A callable entry keeps Streamlit from serving the files in pages/ on their own, past this file.
app = st.App(main, **server_options())
