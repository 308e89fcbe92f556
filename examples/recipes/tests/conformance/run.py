"""Runs cases.json over one connection, in one era of the protocol."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .checks import CHECKS, SCRIPTS
from .connection import Json, show
from .probes import PROBES, callable_tools
from .schema import has_type, same
from .session import SUITE, Broken, Exchange, Session

MOST_PAGES = 20


def run_cases(session: Session) -> Iterator[str]:
    """Gives each finding, explained."""
    is_noise_reported = False
    for case in SUITE["cases"]:
        if not _applies(case, session):
            continue
        try:
            exchanges = list(_perform(case, session))
            unmet = [found for seen in exchanges if (found := _judge(case, seen, session))]
            if all(rule["level"] != "must" for rule, _ in unmet):
                _learn(case, exchanges, session)
            is_over = "opens" in case and not session.version
        except Broken as broken:
            unmet, is_over = [(SUITE["faults"][broken.fault], broken.exchange)], True
        if session.connection.noise is not None and not is_noise_reported:
            is_noise_reported = True
            noise = show(session.connection.noise, 200)
            problem = f"the server wrote text that is not a message: {noise}"
            yield _explain(SUITE["faults"]["noise"], Exchange(problem=problem))
        yield from (_explain(rule, seen) for rule, seen in unmet)
        if is_over:
            return


def unchecked_tools(session: Session) -> Iterator[str]:
    answered = {
        seen.sent["params"]["name"]
        for seen in session.log
        if seen.sent["method"] == "tools/call" and seen.result and not seen.result.get("isError")
    }
    called = [tool["name"] for tool in callable_tools(session)]
    if names := [tool["name"] for tool in session.lists["tools"] if tool["name"] not in called]:
        yield f"Not called: {', '.join(names)}"
    if names := [name for name in called if name not in answered]:
        yield f"No made-up call succeeded: {', '.join(names)}"


def _explain(rule: Json, seen: Exchange) -> str:
    lines = [str(seen.problem)]
    if seen.sent is not None:
        lines.append(f"sent:  {show(seen.sent, 300)}")
    if seen.reply is not None:
        lines.append(f"reply: {show(seen.reply, 300)}")
    return "\n".join([*lines, f"rule:  {rule['rule']}", f"fix:   {rule['fix']}"])


def _applies(case: Json, session: Session) -> bool:
    return (
        case.get("era", session.era) == session.era
        and ("needs" not in case or any(map(session.declares, case["needs"].split())))
        and not session.declares(case.get("lacks", ""))
    )


def _perform(case: Json, session: Session) -> Iterator[Exchange]:
    if "script" in case:
        yield from SCRIPTS[case["script"]](session)
    elif "review" in case:
        yield from (seen for seen in session.log if re.search(case["review"], seen.sent["method"]))
    elif "message" in case or "line" in case:
        yield session.tell(case.get("message") or case["line"])
    elif "each" in case:
        slow = []
        for probe in list(PROBES[case["each"]](session)):
            if probe.tool not in slow:
                seen = session.ask(case["method"], probe.params)
                slow += [probe.tool] if seen.is_slow and probe.tool else []
                yield replace(seen, probe=probe)
    else:
        params = case.get("params")
        for _ in range(MOST_PAGES):
            seen = session.ask(case["method"], params, case.get("id"), case.get("framing", ""))
            yield seen
            params = {"cursor": seen.result.get("nextCursor")}
            if "keep" not in case or not isinstance(params["cursor"], str):
                return


def _judge(case: Json, seen: Exchange, session: Session) -> tuple[Json, Exchange] | None:
    """The first expectation that an exchange does not meet."""
    if seen.result.get("resultType") == "input_required":
        return None
    for entry in case["expect"]:
        rule = SUITE["rules"][entry] if isinstance(entry, str) else entry
        if rule.get("era", session.era) != session.era or rule.get("since", "") > session.version:
            continue
        unmet = next(_shortcomings(rule, seen), None)
        if problem := seen.problem or (unmet and rule.get("otherwise", unmet)):
            about = seen.probe.about if seen.probe else case["name"]
            return rule, replace(seen, problem=f"{about}: {problem}")
    return None


def _shortcomings(rule: Json, seen: Exchange) -> Iterator[str]:
    if "reply" in rule:
        yield from _mismatches(rule["reply"], seen.reply, "reply")
    if "result" in rule and seen.reply and "result" in seen.reply:
        yield from _mismatches(rule["result"], seen.reply["result"], "result")
    if "check" in rule and (problem := CHECKS[rule["check"]](seen)):
        yield problem


def _learn(case: Json, exchanges: list[Exchange], session: Session) -> None:
    results = [seen.result for seen in exchanges if seen.result]
    if "keep" in case:
        session.lists[case["keep"]] = [item for result in results for item in result[case["keep"]]]
    if "opens" in case and results:
        session.version = results[0].get("protocolVersion", "2026-07-28")
        session.capabilities = results[0]["capabilities"]


def _mismatches(pattern: Any, value: Any, at: str) -> Iterator[str]:
    """How a value differs from a pattern of cases.json."""

    def unless(fits: object, wanted: str = "") -> Iterator[str]:
        if not fits:
            yield f"{at} is {show(value)}, not {wanted or show(pattern)}"

    match pattern:
        case str() if re.fullmatch("<.+>", pattern) and pattern[1:-1] in SUITE["shapes"]:
            yield from _mismatches(SUITE["shapes"][pattern[1:-1]], value, at)
        case str() if re.fullmatch("<.+>", pattern):
            yield from unless(has_type(value, pattern[1:-1]), f"of type {pattern[1:-1]}")
        case str() if re.fullmatch("/.+/", pattern):
            yield from unless(isinstance(value, str) and re.search(pattern[1:-1], value))
        case [inner] if isinstance(value, list):
            for index, item in enumerate(value):
                yield from _mismatches(inner, item, f"{at}[{index}]")
        case [_]:
            yield from unless(False, "an array")
        case {"anyOf": list(options)}:
            problems = [next(_mismatches(option, value, at), "") for option in options]
            if all(problems):
                yield problems[0]
        case dict() if isinstance(value, dict):
            for key, inner in pattern.items():
                if (name := key.removesuffix("?")) in value:
                    yield from _mismatches(inner, value[name], f"{at}.{name}")
                elif name == key:
                    yield f"{at}.{name} is missing"
        case dict():
            yield from unless(False, "an object")
        case _:
            yield from unless(same(value, pattern))
