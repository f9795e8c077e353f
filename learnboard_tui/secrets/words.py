"""The detector's vocabulary."""

# Every name of a secret holds one of these.
_HINTS = """
pass pw secret token key cred auth sess sid sig= signature= appid= salt psk _pat _pin
"""
HINTS = tuple(_HINTS.split())

# From a hint to the end of its word, where that is worth no closer look.
_COMMON = """
_path _paths _pattern author keyword keywords passed passes passing sessions side sider sides
"""
COMMON = frozenset(_COMMON.split())

# Options that take a password after a space.
_PASSWORD_OPTIONS = """
storepass keypass requirepass sshpass masterauth bindpw rootpw
"""
PASSWORD_OPTIONS = tuple(_PASSWORD_OPTIONS.split())

# How the name of a password ends.
_PASSWORDS = """
password passwd passphrase passcode pwd
"""
PASSWORDS = tuple(_PASSWORDS.split())

# These name one only as a whole word.
SHORT_PASSWORDS = ("pass", "pw", "psk", "passin", "passout")

# Before `pass`, these make one word that names a password.
_PASSWORD_OWNERS = """
admin app auth bind cert db ftp http ldap login mail mysql pg proxy redis root smtp sql ssh sudo user wifi
"""
PASSWORD_OWNERS = frozenset(_PASSWORD_OWNERS.split())

# How the name of a token ends.
_TOKENS = """
secret token apikey accesskey secretkey authkey credential credentials sessid sessionid
"""
TOKENS = tuple(_TOKENS.split())

# Before `key`, these make it a secret.
_SECRET_OWNERS = """
access account admin aes api app auth client consumer deploy encryption hmac jwt license master private
role secret service session shared signing subscription
"""
SECRET_OWNERS = frozenset(_SECRET_OWNERS.split())

# Before `key` or `token`, these make it none.
_PLAIN_OWNERS = """
cache continuation dedupe foreign gpg group hash host idempotency index issue lock lookup map next object
page partition primary project pub public publishable routing row site sort storage unique
"""
PLAIN_OWNERS = frozenset(_PLAIN_OWNERS.split())

# After a secret's name, these leave it the secret's own.
_QUALIFIERS = """
b base data dev hex live new old plain prod production raw staging str string test val value
"""
QUALIFIERS = frozenset(_QUALIFIERS.split())

# After a secret's name, these make it the name of something else.
_ATTRIBUTES = """
address algorithm arn at count digest dir endpoint env error field file fingerprint format hash header id ids
label len length name path pattern policy prefix ref regex sha size time ttl type uri url var version
"""
ATTRIBUTES = frozenset(_ATTRIBUTES.split())

# What stands where a value is not given, or is one that everybody knows.
_STOCK = """
admin any apikey bar basic bearer bool boolean bytes empty false foo guest hidden include int key masked
mysql nil no none null off omit on optional pass passwd password postgres pw pwd read required root secret
str string test text token true undefined unset user value write yes
"""
STOCK = frozenset(_STOCK.split())

# What is said of a password, where its ending does not give the word away.
_PROSE = """
absent again always anymore anywhere argon before behind below beside better between blank broken cannot
change check chosen ciphertext cleartext column command common complex config correct default during
either elsewhere enough entry error everywhere except expiry field first flag forgotten format found given
header helper however identifier incorrect input insecure inside instead invalid itself keychain length
longer lookup lowercase manager method mismatch missing module neither never nowhere number object
obsolete option otherwise output outside overridden overwritten parameter plaintext policy prompt provider
random rather refresh request reset rewritten right short shorter should shown simple something somewhere
source stale stdin still stolen storage store strength strong stronger support switch syntax taken
therefore through timeout that this with from have when then them they were your into only must will does
also each been than more together unbound unique unknown unless unsafe update uppercase useless valid
vault verify weaker whatever whenever whether whitespace within without written wrong
"""
PROSE = frozenset(_PROSE.split())

# Near these, a word that looks like a password or a key is masked.
_ABOUT_LOGINS = (
    "passw|passphrase|login|log in|sign in|sudo | pw|account|credential|user | -u | -p | /p:"
    "|ftp|snmp|connect(|securestring|unlock|protected |encrypted with|비밀번호|비번|계정|접속|공유 키"
)
ABOUT_LOGINS = tuple(_ABOUT_LOGINS.split("|"))
ABOUT_KEYS = (" key ", "api key", " token ", " secret ", "client(", "키는", "토큰")

# With the stock values, these are what a value that is no secret is put together from.
_STAND_INS = """
access api app auth change cookie database db default demo dev development disabled django docker dummy
elastic enabled example fake grafana here in insecure it jwt keycloak laravel local localhost mariadb me minio
mock mongo mongodb my neo4j not ollama oracle placeholder please postgresql prod production rabbit rabbitmq
real redacted redis replace sail sample server session set staging super testing this todo top unused very
csrf hello project service system welcome world
"""
STAND_INS = frozenset(_STAND_INS.split())

# How the name of a setting ends whose value is said openly.
PUBLIC_SETTINGS = ("USER", "NAME", "DB", "DATABASE", "HOST", "ENV")

# In the name of a `.env` file, these say that it is a model for the real one.
TEMPLATES = frozenset(("example", "examples", "sample", "template", "tpl", "dist", "defaults", "schema"))

# Folders in which a project's own `.env` files do not lie, and the hidden ones in which they may.
_FOREIGN_FOLDERS = """
__pycache__ assets build coverage dist fixtures node_modules out public site-packages static target testdata
third_party vendor venv
"""
FOREIGN_FOLDERS = frozenset(_FOREIGN_FOLDERS.split())
SETUP_FOLDERS = (".devcontainer", ".docker", ".config")
