"""OpenCode's plugin, run in Node as OpenCode would call it."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.model import Trigger

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")

SESSION = """
const plugin = await Learnboard({ directory: process.cwd() })
const config = { mcp: { learnboard: { enabled: false } } }, system = ["You are."], results = []
await plugin.config(config)
for (const handler of Object.values(plugin)) await handler(undefined, undefined)
await plugin["experimental.chat.system.transform"]({ sessionID: "s" }, { system })
for (const command of ["git push --force", "pip install x"]) {
  const call = { tool: "bash", sessionID: "s", callID: command, args: { command } }
  const result = { output: "done", metadata: { exit: 0 } }
  try {
    await plugin["tool.execute.before"](call, call)
    await plugin["tool.execute.after"](call, result)
    results.push(result.output)
  } catch (error) {
    results.push(`threw ${error.message}`)
  }
}
console.log(JSON.stringify({ server: config.mcp.learnboard, system, results }))
"""


@pytest.fixture
def play(cli, root, project):
    cli("init", "--agent", "opencode")
    cli("lesson", "add", "쿼카는 손으로 재시작한다")
    Rules(project).add("Never force a push", Trigger(command="git push --force"), deny=True)
    Rules(project).add("Prefer uv", Trigger(command="pip install"))

    def run(hooks=None):
        code = (root / ".opencode/plugins/learnboard.js").read_text()
        if hooks:
            code = re.sub(r"const HOOKS = .*", lambda _: f"const HOOKS = {json.dumps(hooks)}", code)
        node = ["node", "--input-type=module"]
        return json.loads(subprocess.check_output(node, input=(code + SESSION).encode()))

    return run


def test_it_briefs_denies_and_reminds(play):
    seen = play()
    assert seen["server"]["command"][-1] == "mcp" and seen["server"]["enabled"] is False
    (system,), (denied, reminded) = seen["system"], seen["results"]
    assert system.startswith("You are.") and "쿼카" in system
    assert denied.startswith("threw") and "Never force" in denied
    assert reminded.startswith("threw learnboard held") and "Prefer uv" in reminded


def test_a_hook_that_is_gone_or_broken_blocks_nothing(play):
    python = [sys.executable, "-S", "-c"]
    seen = play([["/gone/python"], [*python, "raise SystemExit(2)"], [*python, "print('not JSON')"]])
    assert (seen["system"], seen["results"]) == (["You are."], ["done", "done"])
