"""Each final account beside the record, claim by claim."""

from collections.abc import Iterator

from msgspec.structs import replace

from n17q_tui.evidence.case import Case
from n17q_tui.evidence.claims.changing import refuted
from n17q_tui.evidence.claims.checking import check_holds, command_ran
from n17q_tui.evidence.claims.mood import Admissions, admissions_in
from n17q_tui.evidence.claims.prose import sentences
from n17q_tui.evidence.claims.reading import Assertion, assertions_in
from n17q_tui.evidence.claims.record import NOT_RECORDED, Record, Ruling
from n17q_tui.evidence.claims.subjects import Check, Subject
from n17q_tui.evidence.claims.testing import tests_pass, tests_ran
from n17q_tui.model.review import Claim
from n17q_tui.model.text import first_line

_PURPOSES: tuple[Check, ...] = ("test", "lint", "types", "build")
_GRAVEST_FIRST = ("unsupported", "unknown", "backed")


class TopicalClaim(Claim, frozen=True, kw_only=True):
    topic: str
    """A later account's claim on the same topic takes its place."""


def claims_of(case: Case) -> list[Claim]:
    claims: list[Claim] = []
    for segment in case.run.segments:
        if account := segment.account:
            case.pace()
            claims += dict.fromkeys(_claims(Record(case, segment, account)))
    return claims


def _claims(record: Record) -> Iterator[Claim]:
    prose = list(sentences(record.account.text))
    admitted = admissions_in(prose)
    rulings: dict[tuple[str, str], list[Ruling]] = {}
    for said in assertions_in(prose):
        ruling = _weighed(said, record, admitted) if record.has_commands else NOT_RECORDED
        rulings.setdefault((said.text, said.subject.check), []).append(ruling)
    for text, ruling in refuted(prose, record):
        rulings[text, "change"] = [ruling]
    for (text, topic), several in rulings.items():
        ruling = _gravest(several)
        yield TopicalClaim(
            account=record.account.id, text=first_line(text, 120), topic=topic,
            support=ruling.support, record=ruling.record, event=ruling.event,
        )  # fmt: skip


def _weighed(said: Assertion, record: Record, admitted: Admissions) -> Ruling:
    match said.subject.check:
        case "test":
            return tests_pass(said, record, admitted) if said.passes else tests_ran(said.subject, record)
        case "command":
            return command_ran(said.subject, record)
        case "checks":
            run = [purpose for purpose in _PURPOSES if record.receipts(purpose)] or _PURPOSES[:1]
            return _gravest([_weighed(replace(said, subject=Subject(check=each)), record, admitted) for each in run])
    return check_holds(said, record, admitted)


def _gravest(rulings: list[Ruling]) -> Ruling:
    return min(rulings, key=lambda ruling: _GRAVEST_FIRST.index(ruling.support))
