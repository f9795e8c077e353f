from learnboard_tui.cli.main import main

main()
