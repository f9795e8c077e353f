"""Java, Kotlin and .NET."""

from learnboard_tui.ledger.runs.toolchain import DOTNET, JVM, Toolchain

TOOLCHAINS = (
    Toolchain(
        "maven",
        "test",
        commands=("mvn", "mvnw", "mvnd"),
        languages=JVM,
        hints=("Tests run: ", "[INFO] BUILD ", "<<< "),
        drives=("javac",),
        tasks=True,
        cosmetic="-B --batch-mode -o --offline -e -X -U -ntp --no-transfer-progress -T= clean",
        filters="-Dtest= -pl= --projects=",
        options="-f= -P= -s=",
        idle="-v",
        summary=r"^(?:\[\w+\] )?Tests run: (?P<total>\d+), Failures: (?P<failed>\d+), Errors: "
        r"(?P<errors>\d+), "
        r"Skipped: (?P<skipped>\d+)(?:, Flakes: \d+)?$",
        failures=(
            r"^(?:\[ERROR\] )?(?!Tests run)(?P<name>[^\s\[]\S*) +(?:-- )?Time elapsed.*<<< "
            r"(?:FAILURE|ERROR)!",
            r"^\[ERROR\]   (?P<name>[\w.$]+)(?:[:>][\w.:>$-]+)? (?P<message>.+)",
            r"^\[ERROR\] +(?P<name>[\w$]+\.[\w.$]+):\d+ (?P<message>.+)",
        ),
        needs=r"Tests run: |<<< |There are test failures",
        failed=r"There are test failures",
        passed=r"^\[INFO\] BUILD SUCCESS",
        nothing=r"No tests to run|Tests are skipped",
        trouble=r"Could not resolve dependencies|or one of its dependencies could not be resolved",
        silent=True,
        piecemeal=True,
        alarms=("[INFO] BUILD FAILURE",),
    ),
    Toolchain(
        "gradle",
        "test",
        commands=("gradle", "gradlew"),
        languages=JVM,
        hints=("BUILD SUCCESSFUL", "BUILD FAILED", "> Task :"),
        drives=("javac",),
        tasks=True,
        cosmetic="--offline --no-daemon --daemon --console= -i --info -s --stacktrace --continue "
        "--rerun-tasks "
        "--rerun --warning-mode= --no-build-cache --parallel clean cleanTest",
        filters="--tests= -x=",
        chdir="-p= --project-dir=",
        idle="-m -v -t --continuous tasks help dependencies",
        bail="--fail-fast",
        summary=r"^(?P<total>\d+) tests? completed, (?P<failed>\d+) failed(?:, (?P<skipped>\d+) skipped)?",
        failures=(r"^(?P<name>[^\s>].* > .+) FAILED$",),
        failed=r"^> There were failing tests",
        passed=r"^BUILD SUCCESSFUL",
        nothing=r"\A(?![\s\S]*:test(?: UP-TO-DATE| FROM-CACHE)?$)[\s\S]*:test (?:NO-SOURCE|SKIPPED)",
        trouble=r"Could not resolve all |No tests found for given includes|daemon disappeared",
        stopped=r"initializationError",
        silent=True,
        alarms=("BUILD FAILED in 1s",),
    ),
    Toolchain(
        "javac",
        "build",
        commands=("javac", "kotlinc"),
        languages=JVM,
        hints=(".java:", ".kt:"),
        cosmetic="-d=",
        options="-cp= -classpath=",
        failures=(
            r"^ *(?:\[ERROR\] )?(?P<name>[^\s\[].*?\.(?:java|kt)):(?:\[\d+,\d+\]|[\d:]+ error:) "
            r"(?P<message>.+)(?:(?:\n.*){0,2}\n(?:\[ERROR\])? +symbol:(?P<detail> .+))?",
            r"^e: (?P<name>\S+\.kts?):\d+:\d+ (?P<message>.+)",
        ),
        stopped=r"\.(?:java|kt)",
        silent=True,
    ),
    Toolchain(
        "dotnet test",
        "test",
        commands=("dotnet test",),
        languages=DOTNET,
        hints=("Passed!", "Failed!", "Test summary:", "Test run summary:", "Total tests:", "Error Message:"),
        drives=("dotnet build",),
        cosmetic="--no-restore --nologo -v= --verbosity= -l= --logger= --tl --collect=",
        filters="--filter=",
        options="-c= --configuration= -f= --framework=",
        # Without a build it runs the code from before the edit.
        idle="-t --list-tests --no-build",
        summary=r"(?i)^(?:(?:Passed|Failed|Skipped)! +- |Test summary: |Total tests: \d+\n|Test run"
        r" summary: .*\n)"
        r"\s{0,9}(?:(?:total: +\d+|failed: +(?P<failed>\d+)|(?:passed|succeeded): +"
        r"(?P<passed>\d+)),?\s{0,9})+",
        failures=(
            r"^ +Failed (?P<name>.+) \[[^\]\n]+\]\n +Error Message:$",
            r"error TESTERROR: ?\n? *(?P<name>\S.*) \([^)\n]+\):\s+Error Message:",
            r"^failed (?P<name>.+) \([\dms ]+\)$",
            r"^\[xUnit\.net [\d:.]+\] +(?P<name>.+) \[FAIL\]$(?P<bare>)",
        ),
        nothing=r"No test (?:is available|matches)|Zero tests ran|\A"
        r"(?![\s\S]*(?:Passed|succeeded:))[\s\S]*to restore",
        trouble=r"Test Run Aborted|test run was aborted",
        piecemeal=True,
        alarms=("Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2",),
    ),
    Toolchain(
        "dotnet build",
        "build",
        commands=("dotnet build", "dotnet publish", "dotnet msbuild", "msbuild"),
        languages=DOTNET,
        hints=("): error ", "Build succeeded"),
        cosmetic="--no-restore --nologo -v= --verbosity= --tl --no-incremental -o=",
        options="-c= --configuration= -f= --framework=",
        failures=(
            r"^ *(?P<name>\S.*?)\([\d,]+\): error (?P<message>(?!MSB|NU\d|NETSDK)[A-Za-z]+\d+: .+?)"
            r"(?: \[.*proj.*\])?$",
            r"^CSC : error (?P<message>CS5001: [^\[\n]+)",
        ),
        passed=r"^Build succeeded|^ +0 Error\(s\)",
        trouble=r": error (?:NU1\d+|NETSDK\d+|MSB302\d):",
        stopped=r"error",
    ),
)
