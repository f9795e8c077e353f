"""The detector's vocabulary."""

# Every name of a secret holds one of these.
HINTS = tuple("pass pw secret token key cred auth sess sid sig= signature= appid= salt psk _pat _pin".split())

# From a hint to the end of its word, where that is worth no closer look.
COMMON = frozenset(
    "_path _paths _pattern author keyword keywords passed passes passing sessions side sider sides".split()
)

# Options that take a password after a space.
PASSWORD_OPTIONS = tuple("storepass keypass requirepass sshpass masterauth bindpw rootpw".split())

# How the name of a password ends.
PASSWORDS = tuple("password passwd passphrase passcode pwd".split())

# These name one only as a whole word.
SHORT_PASSWORDS = ("pass", "pw", "psk", "passin", "passout")

# Before `pass`, these make one word that names a password.
PASSWORD_OWNERS = frozenset(
    """admin app auth bind cert db ftp http ldap login mail mysql pg proxy redis root smtp sql ssh
    sudo user wifi""".split()
)

# How the name of a token ends.
TOKENS = tuple(
    "secret token apikey accesskey secretkey authkey credential credentials sessid sessionid".split()
)

# Before `key`, these make it a secret.
SECRET_OWNERS = frozenset(
    """access account admin aes api app auth client consumer deploy encryption hmac jwt license
    master private role secret service session shared signing subscription""".split()
)

# Before `key` or `token`, these make it none.
PLAIN_OWNERS = frozenset(
    """cache continuation dedupe foreign gpg group hash host idempotency index issue lock lookup map
    next object page partition primary project pub public publishable routing row site sort
    storage unique""".split()
)

# After a secret's name, these leave it the secret's own.
QUALIFIERS = frozenset(
    "b base data dev hex live new old plain prod production raw staging str string test val value".split()
)

# After a secret's name, these make it the name of something else.
ATTRIBUTES = frozenset(
    """address algorithm arn at count digest dir endpoint env error field file fingerprint format
    hash header id ids label len length name path pattern policy prefix ref regex sha size time
    ttl type uri url var version""".split()
)

# What stands where a value is not given, or is one that everybody knows.
STOCK = frozenset(
    """admin any apikey bar basic bearer bool boolean bytes empty false foo guest hidden include int
    key masked mysql nil no none null off omit on optional pass passwd password postgres pw pwd
    read required root secret str string test text token true undefined unset user value write
    yes""".split()
)

# What is said of a password, where its ending does not give the word away.
PROSE = frozenset(
    """absent again always anymore anywhere argon before behind below beside better between blank
    broken cannot change check chosen ciphertext cleartext column command common complex config
    correct default during either elsewhere enough entry error everywhere except expiry field
    first flag forgotten format found given header helper however identifier incorrect input
    insecure inside instead invalid itself keychain length longer lookup lowercase manager method
    mismatch missing module neither never nowhere number object obsolete option otherwise output
    outside overridden overwritten parameter plaintext policy prompt provider random rather
    refresh request reset rewritten right short shorter should shown simple something somewhere
    source stale stdin still stolen storage store strength strong stronger support switch syntax
    taken therefore through timeout that this with from have when then them they were your into
    only must will does also each been than more together unbound unique unknown unless unsafe
    update uppercase useless valid vault verify weaker whatever whenever whether whitespace
    within without written wrong""".split()
)

# Near these, a word that looks like a password or a key is masked.
_ABOUT_LOGINS = (
    "passw|passphrase|login|log in|sign in|sudo | pw|account|credential|user | -u | -p | /p:"
    "|ftp|snmp|connect(|securestring|unlock|protected |encrypted with|비밀번호|비번|계정|접속|공유 키"
)
ABOUT_LOGINS = tuple(_ABOUT_LOGINS.split("|"))
ABOUT_KEYS = (" key ", "api key", " token ", " secret ", "client(", "키는", "토큰")

# With the stock values, these are what a value that is no secret is put together from.
STAND_INS = frozenset(
    """access api app auth change cookie database db default demo dev development disabled django
    docker dummy elastic enabled example fake grafana here in insecure it jwt keycloak laravel
    local localhost mariadb me minio mock mongo mongodb my neo4j not ollama oracle placeholder
    please postgresql prod production rabbit rabbitmq real redacted redis replace sail sample
    server session set staging super testing this todo top unused very csrf hello project service
    system welcome world""".split()
)

# How the name of a setting ends whose value is said openly.
PUBLIC_SETTINGS = ("USER", "NAME", "DB", "DATABASE", "HOST", "ENV")

# In the name of a `.env` file, these say that it is a model for the real one.
TEMPLATES = frozenset(("example", "examples", "sample", "template", "tpl", "dist", "defaults", "schema"))

# Folders in which a project's own `.env` files do not lie, and the hidden ones in which they may.
FOREIGN_FOLDERS = frozenset(
    """__pycache__ assets build coverage dist fixtures node_modules out public site-packages static
    target testdata third_party vendor venv""".split()
)
SETUP_FOLDERS = (".devcontainer", ".docker", ".config")
