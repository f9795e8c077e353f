"""Ruby, PHP, Perl, Elixir, shell and YAML."""

from learnboard_tui.ledger.runs.toolchain import PLACE, Toolchain

TOOLCHAINS = (
    Toolchain(
        "rspec",
        "test",
        commands=("rspec",),
        languages=(".rb",),
        hints=(" example", "Failure/Error:"),
        cosmetic="-f= --format= -b --backtrace --seed= --order=",
        filters="-e= --example= -t= --tag= --only-failures",
        bail="--fail-fast",
        summary=r"^(?P<total>\d+) examples?, (?P<failed>\d+) failures?(?:, (?P<skipped>\d+) pending)?",
        failures=(
            r"^  \d+\) (?P<name>.+)\n(?= +(?:Failure/Error|Got \d))",
            r"^(?:An error occurred|While loading) (?P<name>.+)",
            r"^  \d+\) (?P<name>.+)\n(?= +expected)",
            r"^rspec \S+ # (?P<name>.+)(?P<bare>)",
        ),
        failed=r"\d+ errors? occurred outside of examples",
        trouble=r"cannot load such file -- \S*(?:_spec(?:\.rb)?|/spec/?)$",
        stopped=r"occurred outside of examples",
    ),
    Toolchain(
        "minitest",
        "test",
        commands=("rails test", "minitest"),
        languages=(".rb",),
        hints=(" assertions, ", "# Running:"),
        drives=("ruby",),
        cosmetic="--seed= -s=",
        filters="-n= --name=",
        bail="-f --fail-fast",
        summary=r"^(?P<total>\d+) (?:runs|tests), \d+ assertions, (?P<failed>\d+) failures, "
        r"(?P<errors>\d+) errors"
        r"(?:, (?P<skipped>\d+) skips)?",
        failures=(r"^ *(?:\d+\) )?(?:Failure|Error):\n(?P<name>\S+#[^\[\n]+?)(?: \[.*\])?:$",),
    ),
    Toolchain(
        "rubocop",
        "lint",
        commands=("rubocop", "standardrb"),
        languages=(".rb",),
        hints=(" inspected, ",),
        failures=(rf"^{PLACE}: [CWEF]: (?!\[Corrected\])(?P<message>.+)",),
        passed=r"inspected, no offenses detected",
        stopped=r"Lint/Syntax",
        rule=r"\A.*? ([A-Z]\w+(?:/\w+)+): ",
    ),
    Toolchain(
        "ruby",
        "test",
        hints=("Error)",),
        failures=(
            r"^\S.*?:\d+:in [`'][^'\n]*': (?P<message>(?:.+\n){0,6}?.+ \((?!Gem::|Bundler::)[\w:]+Error\))$",
        ),
        needs=r"^ +from (?!.*(?:/gems/|/lib/ruby/|/bin/))|^[\w./]+\.rb:\d+",
        crash=True,
    ),
    Toolchain(
        "phpunit",
        "test",
        commands=("phpunit", "paratest", "pest", "artisan test"),
        languages=(".php",),
        hints=("PHPUnit ", "Assertions: ", " assertion"),
        drives=("php",),
        cosmetic="--testdox --no-coverage --no-progress",
        filters="--filter= --group= --testsuite=",
        options="-c= --configuration= --bootstrap=",
        idle="--list-tests --list-groups --list-suites",
        bail="--stop-on-failure --stop-on-error --stop-on-defect --bail",
        summary=r"^OK \((?P<passed>\d+) tests?,|^ +Tests: +(?P<counts>\d+ [a-z].*) \(\d+ assertions?\)"
        r"|^Tests: (?P<total>\d+), Assertions: \d+(?:, Errors: (?P<errors>\d+))?"
        r"(?:, Failures: (?P<failed>\d+))?"
        r"(?:.*Skipped: (?P<skipped>\d+))?",
        failures=(r"^\d+\) (?P<name>[\w\\]+::.+)", r"^ +FAILED +(?P<name>.+ > .+)"),
        nothing=r"^No tests executed",
    ),
    Toolchain(
        "php",
        "test",
        hints=("Fatal error:", "Parse error:", "An error occurred inside PHPUnit"),
        failures=(
            r"^(?:PHP )?(?:Fatal|Parse) error: +(?P<message>.+)",
            r"^Message: +(?P<message>syntax error.+)",
        ),
        trouble=r"Failed opening required '[^'\n]*vendor/autoload",
        crash=True,
    ),
    Toolchain(
        "prove",
        "test",
        commands=("prove",),
        languages=(".pl", ".pm", ".t"),
        hints=("Result: ", "#   Failed test"),
        drives=("perl",),
        cosmetic="-l -b -r -j= -I= --timer",
        summary=r"^Files=\d+, Tests=(?P<total>\d+),|^\S+ +\(Wstat: .* Failed: (?P<failed>\d+)\)",
        failures=(r"^ *#   Failed test (?P<name>.*)(?:\n *#   at .*)?",),
        failed=r"^Result: FAIL",
        passed=r"^Result: PASS",
        nothing=r"^Result: NOTESTS",
        stopped=r"Parse errors: ",
    ),
    Toolchain(
        "perl",
        "test",
        hints=(" line ",),
        failures=(r"^(?!#|Compilation failed|BEGIN failed)(?P<message>\S.* at \S+\.(?:pm|pl|t) line \d+)",),
        needs=r"[Cc]ompilation (?:failed|aborted|errors)|exited with \d+|Dubious",
        crash=True,
    ),
    Toolchain(
        "mix test",
        "test",
        commands=("mix test",),
        languages=(".ex", ".exs"),
        hints=("Running ExUnit", "Randomized with seed", "\nResult: "),
        filters="--only= --exclude= --failed",
        bail="--max-failures=",
        summary=r"^(?:\d+ (?:doctests?|propert\w+), )*(?P<total>\d+) (?:doc)?tests?, "
        r"(?P<failed>\d+) failures?"
        r"(?:, (?P<skipped>\d+) (?:excluded|skipped))?"
        r"|^Result: (?:(?P<passed>\d+)(?:/(?P<total_>\d+))? passed|0 tests)",
        nothing=r"^There are no tests to run",
        failures=(
            r"^ +\d+\) (?P<name>(?:doc)?test .+)\n.*",
            r"^\*\* (?P<message>\((?:Compile|Syntax)Error\) .+)",
        ),
    ),
    Toolchain(
        "shellcheck",
        "lint",
        commands=("shellcheck",),
        languages=(".sh", ".bash"),
        hints=("-- SC", "^ SC"),
        options="-s= -S= -e= -f=",
        failures=(r"\^-*\^? (?P<message>SC\d+.+)", rf"^{PLACE}: \w+: (?P<message>.+ \[SC\d+\])"),
        stopped=r"SC10\d\d",
        silent=True,
        rule=r"\b(SC\d+)",
        file_above=r"^In (.+) line \d+:$",
    ),
    Toolchain(
        "yamllint",
        "lint",
        commands=("yamllint",),
        languages=(".yml", ".yaml"),
        options="-c= -d= -f=",
        failures=(r"^ +\d+:\d+ +error +(?P<message>.+)", rf"^{PLACE}: \[error\] (?P<message>.+)"),
        stopped=r"syntax error",
        silent=True,
        rule=r"\A.*\((?!syntax)([a-z-]+)\)(?:\n|\Z)",
        file_above=r"^(\S.*\.ya?ml)$",
    ),
    *(
        Toolchain(
            commands[0],
            "build",
            commands=commands,
            languages=languages,
            failures=(r"(?P<message>(?:[Ss]yntax error|unexpected EOF).*)",),
            passed=r"^(?:Syntax OK|No syntax errors detected)",
            stopped=r".",
        )
        for commands, languages in (
            (("ruby -c",), (".rb",)),
            (("php -l",), (".php",)),
            (("bash -n", "sh -n"), (".sh", ".bash")),
        )
    ),
)
