"""`python -I -S launch.py CLIENT`: the quickest way into the hook.

Users' agent settings hold this file's path, so it must never move. It is compiled on every call, so it
stays short. `-I` keeps the working directory out of the import path, and `-S` skips `site`.
"""

import gc
import sys

if __name__ == "__main__":
    gc.disable()  # Imports make no garbage, yet set off collections.
    sys.path.append(__file__[: -len("/learnboard_tui/agents/launch.py")])
    from learnboard_tui.agents import hook, late_site

    sys.meta_path.append(late_site)  # type: ignore[arg-type]
    hook.main()
