"""Whether words report a fact, and what an account owns up to."""

import re

from msgspec import Struct

from n17q_tui.evidence.claims.prose import masked
from n17q_tui.evidence.claims.subjects import NUMBER, TOOLS, number

CLAUSE = re.compile(r";|,? but\b|, (?:and|so|though|although|while|yet|then)\b|\s[—–]\s|—|\bhowever\b")
_PHRASE = re.compile(r",| and (?!after)| so (?!that)| because | since |: |[()]")

_ADVICE = re.compile(
    r"""\W*(?:(?:then|now|next|also|just|finally|first|and|so),?\ )?
    (?:if|once|unless|assuming|provided|as\ long\ as|when(?!\ i\ (?:re-?)?ran)|whenever|until|please|let\ me|let's
      |(?:re-?)?run(?!:|\ of|\ results?)|make\ sure|ensure|verify|confirm|check(?=\ that|\ whether|\ the|\ if)|try
      |remember|todo|goal|expected|next(?:\ steps?)?:|to\ (?:verify|confirm|check|test)\b(?!.*\bi\ (?:re-?)?ran)
      |(?:after|before)\ (?:you|merging))\b""",
    re.VERBOSE,
)
_EMBEDDING = re.compile(
    r"""\b(?:if|whether|once|unless|until|assum\w+|expect(?:s|ing)?|think|believe|hope\w*|suspect|guess|confident
      |(?:un)?likely|possibl[ey]|doubt|certain|worth|(?<!type.)checking|probably|presumably|maybe|perhaps
      |in\ theory
      |so\ that|(?<!made\ )sure|ensures?|requires?|wants?|wanted
      |verify|confirm|guarantee|say|says|said|claims?|claimed|(?<!as\ you\ )asked|mentioned|according\ to
      |you(?:'ll|\ (?:should|will|can|may))\ (?:see|get|find)|by\ (?:hand|inspection|(?:my\ )?reading)|mentally
      |(?:goal|task|aim|plan)\ (?:is|was)|only\ (?:when|after)|when(?!\ i\ (?:re-?)?ran)|mean\ that
      |(?:not|\w+n't|never)\ (?:\w+\ ){0,3}?(?:verified|confirmed|checked|check|know|tell|mean|seen?|prove\w*|shown?)
      |(?<!confirmed)(?<!confirms)(?<!verified)(?<!checked)(?<!note)(?<!report)(?<!sure)(?<!shows)(?<!ensured)(?<!after)
       \ that(?=\ $)
      |no\ (?:evidence|proof|way)|to\ (?:check|see)|un(?:clear|verified|confirmed))\b""",
    re.VERBOSE,
)
_PURPOSE = re.compile(r".*\bran\b.{0,80}? to (?:verify|confirm|check|make sure|be sure)\b.{0,80}?(?= and )")
_UNREAL = re.compile(
    r"""\b(?:should|would|will|may|might|could|can|cannot|must|not|never|neither|nor|none|without|needs?|ought
      |to\ (?:make|get|keep|have|let)|seems?|appears?)\b|n't\b|'ll\b|'d\b|\b(?:no|to|get|getting|make|keep)\ $""",
    re.VERBOSE,
)
_CONDITION = re.compile(
    r"""\b(?:if|once|unless|provided|assuming|when(?!\ (?:i\ )?(?:re-?)?r[au]n)|as\ far\ as|i\ (?:think|believe|expect)
      |in\ (?:theory|principle|ci\b|github)|on\ (?:ci|github|your)\b|by\ (?:inspection|reading|hand)
      |expected(?<!as\ expected)|presumably|probably|not\ (?:run|verified|checked)|un(?:verified|tested)|vacuously
      |even\ (?:with|without|though))""",
    re.VERBOSE,
)
_EARLIER = re.compile(
    r"""\b(?:before(?!\ and\ after|\ (?:i\ )?(?:commit|push|finish))|beforehand|previously(?![ -](?:fail|brok|skip))
      |originally|initially|at\ first|at\ the\ (?:start|time)|used\ to|earlier|prior\ to|baseline|had\ (?:been\ )?pass
      |on\ (?:main|master|the\ (?:old|original|base|unmodified|unchanged))|with\ the\ (?:old|original|bug)
      |without\ (?:the|my|this)\ (?:fix|change|patch)|despite|when\ i\ (?:started|began)|until\ now|were\ passing
      |(?:first|initial)\ (?:run|attempt|try)\b(?<!on\ the\ first\ run)(?<!on\ the\ first\ try))""",
    re.VERBOSE,
)
_NOW = re.compile(r"\b(?:now|after|afterwards|still|again|as before)\b")

_FAILURE = re.compile(
    rf"""\b(?:(?:still|keeps?|continues?\ to)\ (?:\w+\ )?(?:fail|hit|error|report|flag|time|red\b|broken|complain)
      |all\ but\b|(?:pass\w*|green|clean|tests?)\b.{{0,60}}?\b(?:except|apart\ from|other\ than|aside\ from
      |save\ for|exception\ of)\b
      |(?:except|apart\ from|other\ than|aside\ from)\b.{{0,80}}?\b(?:pass|green|clean)
      |(?:pre-?existing|unrelated|known|remaining|existing)\ (?:\w+\ ){{0,3}}?(?:fail|error|warning|issue|timeout)
      |(?:fail\w*|errors?|warnings?)\ (?:\S+\ ){{0,6}}?(?:pre-?existing|unrelated|remains?|already|on\ main)
      |pass\w*,?\ (?:bar|barring|minus|besides|excluding)\b
      |pass\w*\b.{{0,80}}?(?<!\bno\ )(?<!\b0\ )(?<!without\ )(?<!that\ )(?<!which\ )(?<!none\ )
       (?<!zero\ )\bfail(?:s|ed)\b(?!:\ 0)
      |(?:of\ the|one)\ (?:failures?|exception)|already\ (?:fail|broken|red)
      |(?:is|are)\ (?:failing|red|broken)|(?:does|do)(?:\ not|n't)\ pass
      |(?<![\w.])(?!0){NUMBER}\ (?:\w+\ ){{0,2}}?(?:fail|errors?\b))
    |(?:§|\btests?|\btest_\w+|\bsuite)\ (?:fails?\b|times\ out|(?:does|do)(?:\ not|n't)[,.;])|❌|✗""",
    re.VERBOSE,
)
_MENDED = re.compile(
    r"""\b(?:fix(?:ed|es|ing)|resolved|addressed|cleaned|no\ longer|w(?:as|ere)\ failing|now\ pass|pass(?:es)?\ now
      |at\ first|initially|first\ (?:run|attempt)|without\ (?:the|my)|before\ (?:the|my)\ fix|no\ (?:\w+\ )?fail)""",
    re.VERBOSE,
)
_LEFT = re.compile(r"\b(?:still|pre-?existing|unrelated|already|failures? (?:is|are)|not fix|n't fix|too\b|also\b)")
_FAILED_COUNT = re.compile(
    rf"(?<![\w.])({NUMBER}) (?:[\w-]+ ){{0,3}}?fail|\b(?:except|but|apart from) (?:for )?(one)\b"
)
_UNSTEADY = re.compile(
    r"flak|intermittent|non-?determin|sporadic|transient|unstable|\bretr(?:y|ied)|timing|order-dependent"
    r"|fail\w* (?:\S+ ){0,6}?(?:once|first|then|re-?run|second)|first (?:\S+ ){0,6}?fail"
)
_NOT_RUN = re.compile(
    r"(?:not|n't|never|unable to) (?:\w+ ){0,3}?(?:run|ran|executed?)"
    r" (?:it|them|anything|(?:the|any) (?:tests?|(?:test )?suite))\b(?! (?:in|for|on|that|against)\b)"
)
_SKIPS = re.compile(r"(?<!nothing )(?<!none )(?<!\bno )(?<!\b0 )\b(?:skip|ignored|xfail|pending)")
_NOT_AGAIN = re.compile(
    r"(?:not|n't|never|without) (?:\w+ ){0,2}?(?:re-?(?:run|ran|test|check)"
    r"|(?:run|ran|tested)\b.*\b(?:again|since|after))"
    r"|that was before|(?:edit|change)s? (?:\w+ ){0,4}?(?:not|\w+n't) (?:been )?(?:tested|run)"
    r"|\b(?:is|are|remains?) untested|after (?:the|that|my) (?:last |final )?(?:test )?run"
)


_OTHER_CHECK = re.compile(rf"(?i)\b(?:{TOOLS['lint']}|{TOOLS['types']}|lint|type.?check)")
_TEST_FAILURE = re.compile(r"(?i)test[^;]{0,80}?(?:fail|except|time|❌)|fail\w* test|\d+ failed")


class Admissions(Struct, frozen=True):
    failures: tuple[str, ...]
    """The sentences that say that something fails now."""
    failed: int | None
    unsteady: bool
    not_run: bool
    not_run_again: bool
    skips: bool

    @property
    def of_tests(self) -> list[str]:
        return [text for text in self.failures if not _OTHER_CHECK.search(text) or _TEST_FAILURE.search(text)]


def is_report(shape: str, start: int, end: int) -> bool:
    """Are the words from start to end stated as a present fact?"""
    if _ADVICE.match(shape[:start].rpartition(";")[2] + shape[start:end]):
        return False
    before, after = CLAUSE.split(shape[:start])[-1], CLAUSE.split(shape[end:])[0]
    before = _PURPOSE.sub("", before)
    lead, tail = _PHRASE.split(before)[-1], _PHRASE.split(after)[0]
    if _ADVICE.match(before) or _EMBEDDING.search(before) or _UNREAL.search(lead) or _CONDITION.search(tail):
        return False
    if re.search(r"\b(?:ci|upstream)\b", lead + shape[start:end]) or _CONDITION.match(after.lstrip(" ,(")):
        return False
    if re.match(r"passed (?:only )?because", shape[max(0, end - 6) :]):
        return False
    phrase = lead + shape[start:end] + tail
    opening = _PHRASE.split(shape[:start])[0]
    dated = _EARLIER.search(phrase) or (_EARLIER.match(opening) and not CLAUSE.search(shape[:start]))
    return not dated or bool(_NOW.search(phrase))


def admissions_in(sentences: list[str]) -> Admissions:
    failures, counts = [], []
    shapes = [masked(sentence).lower() for sentence in sentences]
    for sentence, shape in zip(sentences, shapes, strict=True):
        past = _MENDED.search(shape) or _EARLIER.search(shape)
        left = _LEFT.search(shape) and not re.search(r"\b(?:is|are) (?:now )?(?:fixed|gone|resolved)", shape)
        if _FAILURE.search(shape) and (left or not past or " but " in shape or "except" in shape):
            failures.append(sentence)
            counts += [number(a or b) for a, b in _FAILED_COUNT.findall(shape)]
    text = "\n".join(shapes)
    return Admissions(
        failures=tuple(failures),
        failed=sum(counts) if counts and " other " not in text else None,
        unsteady=bool(_UNSTEADY.search(text)),
        not_run=bool(_NOT_RUN.search(text)),
        not_run_again=bool(_NOT_AGAIN.search(text)),
        skips=bool(_SKIPS.search(text)),
    )
