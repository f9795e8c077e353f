def test_votes_promote_at_the_configured_threshold(cli):
    cli("config", "set", "accept_at", "2")
    for text in ("Cache the prices", "Drop XML", "Use a queue", "Oops"):
        cli("suggestion", "add", text)
    assert cli("suggestion", "vote", "1", "up").out == "Suggestion 1 is at +1\n"
    assert "guideline" in cli("suggestion", "vote", "1", "up").out
    cli("suggestion", "vote", "2", "down")
    cli("suggestion", "reject", "2")
    cli("suggestion", "accept", "3")
    cli("suggestion", "rm", "4")
    listed = cli("suggestion", "list", "--json").json
    assert [(each["status"], each["votes"]) for each in listed] == [
        ("accepted", 2),
        ("rejected", -1),
        ("accepted", 0),
    ]
    assert "Cache" not in cli("suggestion", "list", "--status", "rejected").out
