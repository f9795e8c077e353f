"""The detector's error rates: `python tests/trust/secret_rates.py`. All values are made up."""

from learnboard_tui.secrets import find_secret, redact

VALUES = [
    "Tulip" + "47river",
    "c41d09be77a3" + "5f20e8b6d194",
    "qZ8rT2mW" + "x5LpK9vB3nYd",
    "mossy" + "lantern",
]
PLACES = """mysqldump -h db -p{} shop¦PGPASSWORD={} psql¦curl --user ci:{} localhost¦wget --http-password={} x
helm install --set db.password={}¦amqp://app:{}@queue¦Server=db;Pwd={};¦  password: {}¦"clientSecret": "{}"
X-Api-Key: {}¦Set-Cookie: sid={}; Secure¦/cb?access_token={}¦<apiKey>{}</apiKey>¦ARG NPM_TOKEN={}
<add key="Password" value="{}"/>¦machine h login me password {}¦CREATE USER a IDENTIFIED BY '{}'
docker login -u me -p {}¦openssl enc -pass pass:{}¦export MAPS_KEY={}¦비밀번호: {}¦db_pass = '{}'
keytool -storepass {}¦login("me", "{}")¦vault login --token {}"""
FRAMES = ["{}", "Note: {} (see the log)", "FAILED test_a - {}", "배포 전에 {} 확인"]
HARMLESS = """the token is rotated every 24h¦password: required¦token_count=1500¦ssh -p 2222 box
mysql -u root -p shop
use --password-stdin¦--token takes a value¦password: str¦CACHE_KEY=user_profile_v2_cache¦sort --key=2
550e8400-e29b-41d4-a716-446655440000¦test_password_reset_v2_expires¦src/auth/token2/secret_store.py
secret = load_secret(name)¦API_KEY=<your key>¦PWD=/home/app¦http://localhost:3000/@vite/client
the secret is base64-encoded¦/items?key=name¦cookies need SameSite=Lax¦토큰은 30분 뒤 만료된다
git@example.com:shop/app.git¦sha256:9f86d081884c7d659a2feaa0c55ad015¦token = "word"¦password=None"""


def items(text):
    return text.replace("\n", "¦").split("¦")


if __name__ == "__main__":
    secret = [(place.format(value), value) for place in items(PLACES) for value in VALUES]
    harmless = [frame.format(text) for text in items(HARMLESS) for frame in FRAMES]
    print(len(secret), "secrets; not masked:", sum(value in redact(text) for text, value in secret))
    print("not refused:", sum(not find_secret(text) for text, _ in secret))
    print(len(harmless), "harmless; masked:", sum(redact(text) != text for text in harmless))
    print("refused:", sum(bool(find_secret(text)) for text in harmless))
