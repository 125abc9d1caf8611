"""The final account beside the record, claim by claim."""

from n17q_tui.evidence.case import Case
from n17q_tui.model.review import Claim


def claims_of(case: Case) -> list[Claim]:
    return []
