import random
import re
import string

import pytest

from learnboard_tui.errors import SecretError
from learnboard_tui.secrets import MASK, find_secret, mask_line, redact, refuse_secrets
from tests.trust.secret_rates import cases, is_shown

BODY = "a1B2c3D4e5F6g7H8i9J0" * 2
PLACES = [
    "deploy --password {} first",
    "mysql -uroot -p{} db",
    "curl -u admin:{} localhost",
    "sshpass -p {} ssh box",
    "redis-cli -a {} ping",
    "<password>{}</password>",
    "ENV DB_PASSWORD {}",
    "get(url, auth=('admin', '{}'))",
    "SHOP_KEY={} pytest",
    "GET /v1?key={}&page=2",
    "Cookie: lang=ko; sessionid={}",
    "postgres://app:a@{}@db/shop",
]
SECRETS = [
    *((place, BODY[:18], "password") for place in PLACES),
    ("use {} for CI", "ghp" + "_" + BODY[:36], "a GitHub token"),
    ("토큰은{}입니다", "ghp" + "_" + BODY[:36], "token"),
    ("id {}", "AKIA" + "Q7W3E9R2T5Y8U1I4", "an AWS access key"),
    ("key is {}", "sk-" + "ant-api03-" + BODY, "key"),
    ("{}", "sk_" + "live_" + BODY, "a Stripe key"),
    ("{}", "xoxb" + "-1234567890-" + BODY, "a Slack token"),
    ("{}", "eyJ" + BODY + ".eyJ" + BODY + "." + BODY, "a JSON web token"),
    ("-----BEGIN RSA " + "PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", BODY, "a private key"),
    ("postgres://app:{}@db/shop", "s3cr3t-pw", "a password in a URL"),
    ("curl -H 'Authorization: Bearer {}'", BODY, "an authorization token"),
    ("The staging password is {}.", "hunter22", "a password"),
    ('DB_PASSWORD = "{}"', "correcthorse", "a password"),
    ("비밀번호는 {} 이다", "qwer1234!", "a password"),
    ('{{"api_key": "{}"}}', BODY[:20], "a key or token"),
    ("export AWS_SECRET_ACCESS_KEY={}", BODY, "a key or token"),
]
INNOCENT = [
    "the password is bcrypt-12 hashed",
    "Pass the --token flag, or --password $DB_PASSWORD",
    "mkdir -p build2024 && docker run -u 1000:1000 -p 8080:80 shop",
    "The password must be at least 12 characters",
    "The password is hashed with argon2id",
    "Password: argon2id, never sha256",
    "Set GITHUB_TOKEN=$GH_PAT before running the release script",
    "token = request.headers.get('Authorization')",
    "api_key=os.environ['API_KEY']",
    "ok = token == user.token",
    "Connect with postgres://user:${DB_PASSWORD}@localhost/db",
    "The task-runner-configuration-directory is shared",
    "Use sk-learn-compatible-estimators-everywhere",
    "Commit 4b56736a2bd9b9ceb25f0d38187ba4ffa5996455 broke it",
    "max_tokens: 4096 is too low",
    "The secret is in 1Password",
    "비밀번호는 환경 변수에 둔다",
    "AbstractSingletonProxyFactoryBean2Factory is slow",
    "Tests: 3 passed, 1 failed; pass: 12",
]


@pytest.mark.parametrize(("template", "value", "kind"), SECRETS, ids=range(len(SECRETS)))
def test_a_secret_is_refused_by_kind_and_masked(template, value, kind):
    text = template.format(value)
    with pytest.raises(SecretError) as refusal:
        refuse_secrets("fine", text)
    assert kind in str(refusal.value)
    assert value not in str(refusal.value)
    assert value not in redact(text)
    assert MASK in redact(text)


@pytest.mark.parametrize("text", INNOCENT)
def test_talk_about_secrets_is_not_one(text):
    assert find_secret(text) is None
    assert redact(text) == text


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ('secret = "opensesame"', f'secret = "{MASK}"'),
        ("SESSION_SECRET=keyboardcat", f"SESSION_SECRET={MASK}"),
        (f"got {BODY}, not None", f"got {MASK}, not None"),
    ],
)
def test_a_doubtful_case_is_masked_but_not_refused(text, masked):
    assert find_secret(text) is None
    assert redact(text) == masked


@pytest.mark.parametrize("unit", ["password=", "sk-", "eyJ", "a://b:@", "token 'x", "bearer ", "A", "a1B2"])
def test_a_long_line_is_scanned_to_its_end(unit):
    token = "ghp" + "_" + BODY[:36]
    assert token not in redact(unit * (100_000 // len(unit)) + "\n" + token)


def test_secrets_are_masked_in_whole_commands_files_and_sentences():
    parted = [re.split("[«»]", case) for case in cases("secrets.txt")]
    assert [parts for parts in parted if is_shown(*parts)] == []


def test_each_kind_of_value_is_found_in_each_place():
    mixed = [
        "Tulip" + "47river",
        "c41d09be77a3" + "5f20e8b6d194",
        "qZ8rT2mW" + "x5LpK9vB3nYd",
        "Gr@pe" + "!vine#9",
    ]
    missed = []
    for place in cases("places.txt"):
        for value in mixed if place[0] == "~" else [*mixed, "mossy" + "lantern"]:
            text = place.removeprefix("~").replace("@@", value, 1)
            masked = redact(text)
            if masked != text.replace(value, MASK) or redact(masked) != masked or find_secret(masked):
                missed.append(masked)
    assert missed == []


def test_a_random_value_is_refused_in_each_place():
    texts = [place.removeprefix("~").replace("@@", BODY[:24], 1) for place in cases("places.txt")]
    assert [text for text in texts if not find_secret(text)] == []


def test_harmless_texts_stay_as_they_are():
    assert [redact(text) for text in cases("harmless.txt") if redact(text) != text] == []


def test_nearly_every_random_key_is_masked_with_nothing_to_name_it():
    chance = random.Random(1)
    keys = ["".join(chance.choices(string.ascii_letters + string.digits, k=40)) for _ in range(300)]
    assert sum(key in redact(f"got {key} back") for key in keys) <= 9


@pytest.mark.parametrize("before", ["\x1b[32m", "line\\n", "-", "İİ "])
def test_what_comes_before_does_not_hide_a_secret(before):
    assert redact(f"{before}ghp" + f"_{BODY[:36]} --token {BODY[:12]}") == f"{before}{MASK} --token {MASK}"


def test_a_private_key_with_no_end_takes_no_text_with_it():
    start = "-----BEGIN " + f"PRIVATE KEY-----\n{BODY}\n{BODY}"
    assert redact(f"{start}\n\n- The next lesson\n") == f"{MASK}\n\n- The next lesson\n"


def test_a_line_is_masked_by_the_name_above_it():
    assert mask_line("    value: mossy", "  - name: DB_PASSWORD") == f"    value: {MASK}"
    assert mask_line("port = 1", f"password = '{BODY}'") == "port = 1"
