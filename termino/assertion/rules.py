"""Which kinds of cue set which flag, on which mentions, and what stops them. The kinds are keys of the cue list."""

from typing import NamedTuple

_CLAUSE = "ends_all ends_clause predicates"
_NEGATION = f"{_CLAUSE} ends_negation false_cues unchanged negated negated_weak negated_after answers withheld_after"
_DOUBT = f"{_NEGATION} uncertain_after"
_HISTORY = f"{_CLAUSE} ends_history current"
_PLAN = f"{_NEGATION} taken"
_SUPPOSITION = "ends_all ends_hypothetical"
SEPARATORS = "commas conjunctions alternatives"


class Rule(NamedTuple):
    flag: str
    cues: str
    group: str  # of `Targets.groups`
    ends: str = ""
    reach: int = 9  # words from the cue, or from the last separator of a list
    background: str = ""  # the kinds that set a mention aside
    weak: str = ""  # cues that need a mention, or one of `verbs`, straight after them
    verbs: str = ""  # these may stand between a cue and its mention
    short: str = ""  # cues that pass a comma only in a list with "or"
    cancelled_by: str = ""  # cues that undo this one if they stand in its scope


_ASIDES = "asides prepositions"

# Where two rules set one flag on a mention, the later one's cue is reported.
FORWARD = (
    Rule("negated", "withheld", "action", _NEGATION, background=_ASIDES),
    Rule("negated", "negated", "any", _NEGATION, background=_ASIDES, weak="negated_weak", verbs="negation_verbs"),
    Rule(
        "uncertain",
        "uncertain uncertain_list",
        "finding",
        _DOUBT,
        background=_ASIDES,
        verbs="negation_verbs",
        short="uncertain",
    ),
    Rule("historical", "historical", "any", _HISTORY, reach=12, cancelled_by="durations"),
    Rule("hypothetical", "planned", "action", _PLAN, reach=6, background=_ASIDES, short="planned"),
    Rule("hypothetical", "risks", "finding", _SUPPOSITION, 14, "asides"),
    Rule("hypothetical", "hypothetical", "any", _SUPPOSITION, 14, "asides", weak="hypothetical_weak"),
    Rule("family", "family", "any", "ends_all ends_family patient", 16, weak="relatives", verbs="family_verbs"),
    Rule(
        "allergy", "allergy", "allergen", f"{_CLAUSE} taken", background=_ASIDES, weak="allergy_previous", verbs="links"
    ),
)
BACKWARD = (
    Rule("negated", "negated_after", "finding or substance", _DOUBT, 6, _ASIDES),
    Rule("negated", "withheld_after", "action or site", _DOUBT, 6, _ASIDES),
    Rule("negated", "answers", "finding or action", _DOUBT, 6, "asides"),
    Rule("uncertain", "uncertain_after", "finding", _DOUBT, 6, _ASIDES),
    Rule("historical", "historical_after", "any", _HISTORY, 6),
    Rule("historical", "stopped_after", "drug", _HISTORY, 6, _ASIDES),
    Rule("hypothetical", "planned_after", "action", _PLAN, 6, _ASIDES),
    Rule("family", "family_after relatives", "any", f"{_CLAUSE} relatives patient", 6),
)
NEXT = (
    Rule("negated", "negated_next", "finding"),
    Rule("historical", "historical_next", "finding or action"),
)
PREVIOUS = (
    Rule("negated", "negated_previous", "finding or substance"),
    Rule("uncertain", "uncertain_previous", "finding"),
    Rule("historical", "historical_previous", "finding or action"),
    Rule("hypothetical", "hypothetical_previous", "finding"),
    Rule("allergy", "allergy_previous", "allergen"),
)
# The flag that a section gives: the mentions that take it, and the cues after which they do not.
SECTION_DEFAULTS = {
    "historical": ("any", "current"),
    "family": ("any", "patient"),
    "allergy": ("allergen", "taken"),
}
