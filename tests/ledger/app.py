"""A small module, and three fixes to it."""


def app(login="token", connect="host", head=""):
    return f"{head}def login(token):\n    return {login}\n\n\ndef connect(host):\n    return {connect}\n"


START, A, B, C = app(), app("token.strip()"), app("decode(token, 2)"), app("not token or check(token)")
BROKEN = app("token.strip(")
TEST = "def test_login():\n    assert login('a')\n"
