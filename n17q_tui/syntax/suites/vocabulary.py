"""The names of assertions and predicates in every framework, read as words."""

import re
from functools import lru_cache

_FILLER = {"assert", "to", "be", "is", "has", "have", "been", "does", "than", "of", "deep", "strict", "should", "as"}
_NEGATIONS = {"not", "no", "never"}
_KEYS = {
    "equal": """equal equals eq eql same equalvalues exactly arrayequals arrayequal listequal dictequal tupleequal
        setequal sequenceequal multilineequal iterableequals containsexactly jsoneq frameequal seriesequal value
        matchinlinesnapshot equalbycomparing comparesequal""",
    "not equal": "ne",
    "near": "almostequal almostequals close closeto isclose allclose indelta inepsilon approximately arrayalmostequal",
    "unordered": """countequal elementsmatch members samemembers containsexactlyinanyorder containsinanyorder
        containsonly equalignoringcase equalsignorecase equalfold""",
    "in": "in oneof",
    "contains": """contain contains include includes containequal containsstring item items containskey key keys
        containsentry matchobject subset match matches matchstring regex regexp regexpmatches search fullmatch
        startswith startwith endswith endwith prefix suffix containsanyof matchespattern""",
    "above": "greater greaterequal greaterorequal above least gt gte ge",
    "below": "less lessequal lessorequal below most lt lte le",
    "between": "between within",
    "positive": "positive",
    "type": "instance isinstance instanceof type typeof a an array exactlyinstance callable hasattr",
    "truthy": "true truthy ok that",
    "not truthy": "false falsy",
    "null": "none null nil undefined nullvalue",
    "not null": "defined exist exists present some",
    "empty": "empty",
    "zero": "zero",
    "length": "length len size",
    "property": "property",
    "raises": """raises raisesregex raisesregexp raisesmessage throw throws throwerror throwsexactly rejects rejected
        rejectedwith error erroris erroras errorcontains equalerror err panics panicswithvalue panicswitherror warns
        warnsregex throwerrormatchinginlinesnapshot""",
    "message": "message messagecontaining messagestartingwith messagematching withmessage withmessagecontaining",
    "called": "called awaited",
    "once": "calledonce awaitedonce",
    "times": "calledtimes callcount",
    "with": "calledwith lastcalledwith awaitedwith calledwithexactly",
    "once with": "calledoncewith awaitedoncewith calledexactlyoncewith",
    "some call": "anycall calls",
    "snapshot": "matchsnapshot snapshot matchfilesnapshot",
}
_MEANINGS = {key: meaning for meaning, keys in _KEYS.items() for key in keys.split()} | {"": "equal"}


@lru_cache(maxsize=2048)
def meaning_of(spelling: str) -> tuple[str, bool]:
    """A relation, or nothing if the name is unknown, and whether it is negated."""
    words = words_of(spelling)
    key = "".join(word for word in words if word not in _FILLER and word not in _NEGATIONS)
    # Testify has a formatting twin of each assertion.
    meaning = _MEANINGS.get(key) or (key[1:] and _MEANINGS.get(key.removesuffix("f"))) or ""
    return meaning.removeprefix("not "), meaning.startswith("not ") != any(word in _NEGATIONS for word in words)


def words_of(spelling: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", spelling)]
