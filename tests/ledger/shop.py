"""A small committed project whose tests really run. Its fix goes through a helper and a data file."""

from tests.ledger.agent import Agent

TESTS = "python -m unittest"
FILES = {
    "cart.py": "from rates import rate\n\n\ndef order(count):\n    return count\n"
    "\n\ndef label():\n    return 'Cart'\n",
    "rates.py": "import json\n\n\ndef rate():\n    return json.load(open('rates.json'))['each']\n"
    "\n\ndef unused():\n    return 0\n",
    "rates.json": '{"each": 3}\n',
    "checkout.py": "import cart\n\n\ndef pay(count):\n    return cart.order(count)\n",
    "mail.py": "def subject():\n    return 'Order'\n",
    "test_shop.py": (
        "import unittest\nfrom checkout import pay\nfrom mail import subject\n\n\n"
        "class Shop(unittest.TestCase):\n"
        "    def test_pay(self):\n        self.assertEqual(pay(3), 12)\n\n"
        "    def test_subject(self):\n        self.assertTrue(subject())\n"
    ),
    "README.md": "# Shop\n",
}
OLD, FIX = "    return count\n", "    return count * rate()\n"


def shop(root, **more):
    agent = Agent(root, FILES | more)
    commit(agent)
    return agent


def commit(agent):
    assert agent.by_hand("git add -A && git commit -qm work").returncode == 0


def fail_and_undo(agent, check=TESTS):
    agent.edit("cart.py", OLD, FIX)
    agent.sh(check)
    agent.edit("cart.py", FIX, OLD)


def repeat(agent):
    return agent.edit("cart.py", OLD, FIX)


def replace(agent, name, old, new):
    """By a hand that no hook sees."""
    assert old in agent.read(name)
    agent.outside(name, agent.read(name).replace(old, new))
