import pytest

from learnboard_tui.learn.instructions import statements_in

BAN = "Never use npm."


@pytest.mark.parametrize(
    "above",
    [
        "# Shop\n## Package managers\n",
        "# Shop backend\n",
        "## Important rules\n### Do not\n",
        "## When releasing\n- Tag it.\n## Tools\n",
        "If in doubt, ask.\n\nThe rules:\n",
        "- When releasing:\n  - Tag it.\n",
        "---\nglobs: site/**\nalwaysApply: true\n---\n",
        '---\napplyTo: "**"\n---\n',
        "---\nname: tools\ndescription: paths: none\n---\n",
    ],
)
def test_a_statement_for_the_whole_project_is_read(above):
    assert BAN in statements_in(f"{above}- {BAN}\n", {"site"})


@pytest.mark.parametrize(
    "above",
    [
        "---\nglobs: site/**\n---\n",
        "---\r\npaths:\r\n  - 'site/**'\r\n---\r\n",
        "---\napplyTo: '**/*.ts'\n---\n",
        "---\ndescription: For releases\nglobs:\nalwaysApply: false\n---\n",
        "## When releasing\n### Tools\n",
        "## Site\n",
        "# Shop\n# Windows\n",
        "## Python\n",
        "# Shop\n## Bad examples\n",
        "What the old team did:\n",
        "## 나쁜 예\n",
        "## No longer in force\n",
        "## These apply to the old app\n",
        "## Notes for macOS users\n### Tools\n",
        "**CI**\n",
        "## 프론트엔드 규칙\n",
        "## The shop (`apps/shop/`)\n",
        "## ~~Old rules~~\n",
        "## 배포할 때\n",
        "On Windows:\n\n",
        "**Site**\n",
        "- If the lock file is old:\n  ",
    ],
)
def test_a_statement_under_a_scope_is_not(above):
    assert BAN not in statements_in(f"{above}- {BAN}\n", {"site"})


def test_the_title_of_a_file_on_one_topic_is_a_scope(cli, root):
    (root / ".claude/rules").mkdir(parents=True)
    (root / ".claude/rules/python.md").write_text(f"# Python\n- {BAN}\n")
    (root / "AGENTS.md").write_text("# Shop\n- Never use yarn.\n")
    assert cli("learn", "--json").json["new_proposals"] == 1


def test_a_label_that_names_a_package_is_a_scope():
    assert statements_in("- **Site:** always run the tests before pushing\n", {"site"}) == []


def test_a_heading_that_names_one_of_the_projects_packages_is_a_scope(cli, root):
    (root / "apps/site").mkdir(parents=True)
    (root / "apps/site/package.json").write_text("{}")
    (root / "AGENTS.md").write_text(f"## Site\n- {BAN}\n## Tools\n- Never use yarn.\n")
    assert cli("learn", "--json").json["new_proposals"] == 1
