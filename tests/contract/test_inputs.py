"""Every command line and MCP call that a release took is still taken."""

import json
import math
import subprocess

import click
import pytest

LOWER_BOUNDS = ("minimum", "minLength", "minItems")
UPPER_BOUNDS = ("maximum", "maxLength", "maxItems")


def types_of(schema):
    named = schema.get("type", [])
    types = {named} if isinstance(named, str) else set(named)
    return types | {"integer"} if "number" in types else types


def narrowings(old, new, where):
    """The ways in which the JSON Schema `new` refuses what `old` took."""
    if branches := new.get("anyOf") or new.get("oneOf"):
        for wanted in old.get("anyOf") or old.get("oneOf") or [old]:
            yield from min((list(narrowings(wanted, each, where)) for each in branches), key=len)
        return
    if "type" in new and not ("type" in old and types_of(old) <= types_of(new)):
        yield f"{where}: the type became {new['type']}"
    if "enum" in new and not ("enum" in old and set(old["enum"]) <= set(new["enum"])):
        yield f"{where}: takes only {new['enum']}"
    tighter = [name for name in LOWER_BOUNDS if new.get(name, -math.inf) > old.get(name, -math.inf)]
    tighter += [name for name in UPPER_BOUNDS if new.get(name, math.inf) < old.get(name, math.inf)]
    yield from (f"{where}: {name} became {new[name]}" for name in tighter)
    for name in set(new.get("required", ())) - set(old.get("required", ())):
        yield f"{where}: {name} became required"
    if "items" in new:
        yield from narrowings(old.get("items", {}), new["items"], f"{where}[]")
    yield from losses(old.get("properties", {}), new.get("properties", {}), f"{where} ")


def losses(old, new, where=""):
    for name, schema in old.items():
        if name in new:
            yield from narrowings(schema, new[name], where + name)
        else:
            yield f"{where}{name} is gone"


def parameter_schema(parameter):
    if getattr(parameter, "is_flag", False):
        return {"type": "flag"}
    schema = {"type": "value"}
    if not (parameter.multiple or parameter.nargs == -1):
        schema["maxItems"] = parameter.nargs
    if isinstance(parameter.type, click.Choice):
        schema["enum"] = list(parameter.type.choices)
    if isinstance(parameter.type, click.IntRange):
        bounds = {"minimum": parameter.type.min, "maximum": parameter.type.max}
        schema |= {name: bound for name, bound in bounds.items() if bound is not None}
    return schema


def command_schema(command):
    """A command in the terms of JSON Schema, so that one comparison serves commands and tools."""
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    schema = {"properties": {}, "required": []}
    for parameter in command.params:
        names = [*parameter.opts, *parameter.secondary_opts]
        if parameter in arguments:
            names = [f"argument {arguments.index(parameter) + 1}: {parameter.name}"]
        schema["properties"] |= dict.fromkeys(names, parameter_schema(parameter))
        if parameter.required:
            schema["required"].append(names[0])
    return schema


def without_prose(schema):
    kept = {name: value for name, value in schema.items() if name not in ("description", "title")}
    if "properties" in kept:
        kept["properties"] = {name: without_prose(each) for name, each in kept["properties"].items()}
    return kept


def test_commands_and_flags(commands, pinned):
    present = {words: command_schema(command) for words, command in commands.items()}
    assert list(losses(pinned("commands", present), present)) == []


def test_mcp_tools(root, pinned):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    pipe = subprocess.PIPE
    with subprocess.Popen(["learnboard", "mcp"], stdin=pipe, stdout=pipe, encoding="utf-8") as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        send(id=1, method="initialize", params=hello)
        server.stdout.readline()
        send(method="notifications/initialized")
        send(id=2, method="tools/list")
        tools = json.loads(server.stdout.readline())["result"]["tools"]
    present = {tool["name"]: without_prose(tool["inputSchema"]) for tool in tools}
    assert list(losses(pinned("mcp", present), present)) == []


@pytest.mark.parametrize(
    ("properties", "required", "breaks"),
    [
        ({"n": {"type": "integer", "maximum": 5}, "more": {"type": "string"}}, [], False),
        ({"n": {"type": ["number", "string"], "description": "Other words"}}, [], False),
        ({"n": {"anyOf": [{"type": "string"}, {"type": "integer"}]}}, [], False),
        ({"count": {"type": "integer"}}, [], True),
        ({"n": {"type": "string"}}, [], True),
        ({"n": {"type": "integer", "maximum": 4}}, [], True),
        ({"n": {"type": "integer", "enum": [1]}}, [], True),
        ({"n": {"type": "integer"}}, ["n"], True),
    ],
)
def test_only_a_narrower_schema_is_a_break(properties, required, breaks):
    old = {"properties": {"n": {"type": "integer", "maximum": 5}}}
    assert any(narrowings(old, {"properties": properties, "required": required}, "tool")) == breaks
