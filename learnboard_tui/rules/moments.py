"""The moments that `--at` names, each with the commands that make it."""

from __future__ import annotations

COMMIT = "commit"
FINISH = "finish"
"""The end of a turn that edited files. No command makes it."""

MOMENTS: dict[str, tuple[str, ...]] = {
    COMMIT: ("git commit", "jj commit", "hg commit"),
    "push": ("git push", "jj git push", "hg push"),
    "pull-request": ("gh pr create", "gh pr new", "glab mr create", "glab mr new", "az repos pr create"),
    "release": (
        *("gh release create", "glab release create", "git tag -a", "git tag -s", "git push --tags"),
        *("git push --follow-tags", "git push v*.*.*", "git push refs/tags/*"),
        *("changeset publish", "lerna publish", "pdm publish", "flit publish"),
        *("npm publish", "pnpm publish", "yarn publish", "yarn npm publish", "bun publish"),
        *("uv publish", "poetry publish", "hatch publish", "twine upload"),
        *("cargo publish", "gem push", "mvn deploy", "dotnet nuget push", "goreleaser release"),
    ),
    FINISH: (),
}
