import json

from learnboard_tui.notebook.book import Notebook
from learnboard_tui.notebook.scan import scan_tools

MANIFESTS = {
    ".nvmrc": "v22.1.0\n",
    "package.json": json.dumps(
        {
            "engines": {"node": ">=18"},
            "dependencies": {"react": "^19.0.0", "private": "git+https://me:pw1@example.com/x.git"},
            "devDependencies": {"vitest": "2.1.0", "rimraf": "5", "@types/node": "22"},
        }
    ),
    "api/pyproject.toml": '[project]\nrequires-python = ">=3.11"\n'
    "dependencies = [\"Django[argon2]>=5; os_name!='nt'\"]",
    "requirements.txt": "\ufeff# pins\r\n-r more.txt\r\nhttpx == 0.27.0  # client\r\nhttps://example.com/x.whl\r\n",
    "go.mod": "go 1.22\nrequire (\n\tgithub.com/gin-gonic/gin v1.9.1\n\tx.org/y v1.0.0 // indirect\n)\n",
    "Cargo.toml": '[package]\nrust-version = "1.80"\n[dependencies]\ntokio = { version = "1.40" }\n',
}


def test_each_manifest_and_the_ssh_aliases(root, home):
    (root / "api").mkdir()
    for name, text in MANIFESTS.items():
        (root / name).write_bytes(text.encode())
    (root / "api/package.json").write_text("{ broken")
    (home / ".ssh").mkdir()
    (home / ".ssh/config").write_text("Include *\nHost staging *.corp !old\n  HostName db.example.com\n")
    (home / ".ssh/more").write_text("host=builder\n")
    (home / ".ssh/id_ed25519").write_text("Host inside-a-key\n")
    problems = []
    found = {
        tool.name: (tool.version, tool.category, tool.ticked)
        for tool in scan_tools(str(root), problems=problems)
    }
    assert found == {
        "Node.js": ("22.1.0", "runtime", True),
        "Python": (">=3.11", "language", True),
        "Go": ("1.22", "language", True),
        "Rust": ("1.80", "language", True),
        "react": ("^19.0.0", "framework", True),
        "Django": (">=5", "framework", True),
        "github.com/gin-gonic/gin": ("1.9.1", "framework", True),
        "tokio": ("1.40", "framework", True),
        "vitest": ("2.1.0", "testing", True),
        "httpx": ("0.27.0", "library", True),
        "private": ("", "library", True),
        "rimraf": ("5", "library", False),
        "staging": ("", "host", False),
        "builder": ("", "host", False),
    }
    assert [problem.split()[0] for problem in problems] == ["api/package.json"]


def test_a_rescan_updates_versions_and_keeps_the_users_edits(root, project):
    notebook = Notebook(project)

    def scan(version):
        (root / "requirements.txt").write_text("".join(f"{name}=={version}\n" for name in "abc"))
        notebook.add_tools(tool for tool in scan_tools(str(root), notebook.read().tools) if tool.ticked)
        return notebook.read().tools[1:]

    noted, pinned, removed = scan(1)
    notebook.edit(noted, {"Notes": "ours"})
    notebook.edit(pinned, {"version": "1, frozen"})
    notebook.remove(removed)
    assert [tool.values for tool in scan(2)] == [
        ("a", "2", "library", "ours"),
        ("b", "1, frozen", "library", ""),
    ]


def test_peer_and_platform_dependencies_count_and_the_repositorys_own_parts_do_not(root):
    package = {"dependencies": {"@shop/ui": "workspace:*"}, "peerDependencies": {"react": ">=18"}}
    (root / "package.json").write_text(json.dumps(package))
    (root / "Cargo.toml").write_text(
        '[dependencies]\nshop-core = { path = "core" }\n[target."cfg(unix)".dependencies]\nnix = "0.29"\n'
    )
    assert {tool.name for tool in scan_tools(str(root))} == {"Node.js", "Rust", "react", "nix"}


def test_included_requirements_are_followed_only_inside_the_project(root):
    (root / "requirements").mkdir()
    (root.parent / "outside.txt").write_text("flask\n")
    (root / "requirements.txt").write_text("-r requirements/prod.txt\n-r ../outside.txt\n")
    (root / "requirements/prod.txt").write_text("-r base.txt\n")
    (root / "requirements/base.txt").write_text("-r prod.txt\nDjango~=5.0\n")
    found = {tool.name: tool.origin for tool in scan_tools(str(root))}
    assert found == {"Python": "requirements.txt", "Django": "requirements/base.txt"}


def test_a_manifest_with_an_endless_key_is_skipped(root):
    (root / "Cargo.toml").write_text("a" + ".a" * 100 + " = 1\n")
    problems = []
    assert scan_tools(str(root), problems=problems) == []
    assert "a key is too long" in problems[0]
