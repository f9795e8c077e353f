from learnboard_tui.loop import review as pairing
from learnboard_tui.notebook.similar import close_pairs

PORTS = [f"The staging database of the shop listens on port {number}" for number in range(3)]
OTHERS = ["Freeze the clock in expiry tests", "Install with pnpm", "배포는 새벽에 한다"]


def test_only_a_new_text_has_everything_compared_again(monkeypatch):
    compared = []
    monkeypatch.setattr(
        pairing, "close_pairs", lambda texts: compared.append(len(texts)) or close_pairs(texts)
    )
    kept = pairing.Pairing()
    for texts in (OTHERS + PORTS, OTHERS + PORTS[1:], PORTS + OTHERS, OTHERS, OTHERS + OTHERS[:1]):
        assert kept.pairs(texts) == [pair[:2] for pair in close_pairs(texts)]
    assert compared == [6, 2, 3, 0, 4]
