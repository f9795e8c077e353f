"""Two sessions that leave one of everything in the ledger."""

from tests.ledger.agent import Agent


def code(value):
    return f"def f(a):\n    return {value}\n"


START = code("a")


def play(root):
    """A wall, a denial and a breakthrough in app.py; a failure and a flaky failure in src/db.py."""
    agent = Agent(root, {"app.py": START, "src/db.py": START})
    for value in ("a.strip()", "not a", "a + 1"):
        agent.tries("app.py", code(value))
    assert agent.write("app.py", code("a.strip()")).denied
    agent.write("app.py", code("verify(a)"))
    agent.passes()
    agent.session = "second"
    agent.fire("SessionStart", source="startup")
    agent.tries("src/db.py", code("a['배포 <script>|```']"), error="KeyError: '<b>|\x1b[2J'")
    agent.tries("src/db.py", code("a.get(1, 2)"), error="TypeError: flaky")
    agent.passes()
    return agent
