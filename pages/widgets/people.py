"""Who is looking. On a personal server, that is always a researcher."""

import streamlit as st

from core.server.team import Role, current_team

from .text import literal


def role() -> Role | None:
    return team.role_of(st.user) if (team := current_team()) else "researcher"


def signed_in_name() -> str | None:
    """The e-mail address, which unlike a name is unique and cannot be typed in."""
    return str(st.user["email"]).lower() if current_team() else None


def sign_in() -> None:
    st.title("HateLens")
    if st.user.get("is_logged_in"):
        literal(f"{st.user.get('email') or 'This account'} is not on this server's list, or is not verified.", "error")
        st.button("Sign out", on_click=st.logout)
    else:
        st.caption("This server is shared by a team.")
        st.button("Sign in", type="primary", on_click=st.login)


def account() -> None:
    if name := signed_in_name():
        with st.sidebar:
            literal(f"{name}, {role()}", "small")
            st.button("Sign out", on_click=st.logout, type="tertiary", icon=":material/logout:")
