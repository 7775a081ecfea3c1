"""The wording that blames a drug for a reaction, or clears it.

Patterns read lower-case words without apostrophes. DRUG and THIS are the drug and the reaction being weighed, and OTHER
and THAT any others. `~3` stands for up to three words of the same clause.
"""

import re

_NOT = r"(no|not|never|nothing|without|(do|does|did|is|was|has|have|had|could|would|wo|ca)nt)"
_CLAUSE_WORD = rf"(?!(and|but|so|while|whereas|because|bc|despite|until|than|now|back|{_NOT}) )[a-z0-9]+ "
_THE = r"((the|my|this|that|his|her|a) )?"
_CAUSES = (
    r"(gave|giv(es?|ing)|given (me|him|her)|mak(es?|ing)|made|caus\w+|le(ft|aves)|(ha[sd]|got|keeps) (me|him|her)"
    r"|turn\w+|brings|brought|induced|related|trigger\w+|le(d|ads) to|result\w+ in|=|:)"
)
_FROM = (
    r"(from|by|(because|cause|bc|courtesy|effects?|result) of|associated with"
    r"|(due|thanks|down|owing|secondary|attribut\w+|ascribed|related|linked|traced) to)"
)
_DURING = r"(on|with|w|after|since|following|during|post|off|when|whenever|every time|taking|\()"
_FINE = r"(fine|ok|okay|great|good|perfect|easy|smooth\w*|tolerated|dream|breeze|better|suits?|works?|worked)"
_RELIEVES = (
    r"(help\w*|eas(e[sd]?|ing)|fix\w*|sort(s|ed)|reliev\w+|revers\w+|treat|prevent\w*|counter\w*|offset|calm\w*"
    r"|settl\w+|sav(e[sd]|ing)|rescue|touch\w*|get rid|cur(e[sd]?))"
)
_OVER = r"(gone|go(es)? away|went away|stopped|vanished|disappeared|resolved|cleared|lifted|better|improved)"
_STOP = r"(stop|quit|drop|ditch|discontinu|withdr|paus|lower|reduc|replac|swap)\w*"
_SWITCH = r"(switch|chang|mov|swap|went|go|taper)\w*"
_START = r"(add(ed|ing|ition)?|start\w*|began|introduc\w+|commenc\w+|upp(ed|ing)|rais\w+|increas\w+|new)"


def _cue(*patterns: str) -> re.Pattern[str]:
    either = re.sub(r"~(\d) ", lambda gap: f"({_CLAUSE_WORD}){{0,{gap[1]}}}", "|".join(patterns))
    return re.compile(f" (?:{either}) ")


_CAUSED = _cue(
    rf"DRUG (for ~3 )?((, )?which |(, |and |but |since )?(it|that) )?~3 {_CAUSES} ~4 THIS",
    r"DRUG (\( )?THIS",
    rf"THIS ~6 {_FROM} ~3 DRUG",
    rf"THIS ~2 DRUG ~1 ({_CAUSES}|did|does)(?! ~4 THAT)",
)
_COINCIDED = _cue(
    rf"THIS (?!i |im )~4 {_DURING} ~3 DRUG",
    r"THIS (i |(that|which) )~3 (on|with|after) DRUG",
    r"THIS to DRUG",
)
_BLAMED = _cue(
    rf"((?<!now )(?<!so )its|it (is|was)|be|blame|THIS (is|was|are|were)|suspect ~1 :|thanks) (all )?{_THE}DRUG",
    r"only ~1 DRUG",
    r"DRUG ~2 (culprit|to blame|behind|reason)",
)
_HAS_ITS_OWN = _cue(r"DRUG ([=:(] )?~4 THAT", r"THAT ~3 (from|on|with|after|is|\() ~2 DRUG")
_DENIED = _cue(
    rf"(not|isnt|wasnt|unlike|rather than|ruled out|unrelated to) {_THE}DRUG",
    rf"({_NOT}|less) ((get|got|have|had|notice\w*|feel) )?(any |a |the )?THIS ~1 (with|on|from|after) {_THE}DRUG",
    rf"DRUG ~1 {_NOT} (cause|give|given|make|made) ~2 THIS",
    r"(thought|assumed|was blaming) ~1 (THIS )?~3 DRUG (, )?but",
)
_CLEARED = _cue(
    rf"(than|compared (to|with)|despite|even with|beats|tolerated?) {_THE}DRUG",
    rf"({_NOT}|{_FINE}) ~4 (with|on|from|after) {_THE}DRUG",
    rf"DRUG (so far so )?~3 {_FINE}(?! ~3 (but|apart|except|though|although) ~4 THIS)",
    rf"DRUG ~2 {_NOT}",
    r"(stick\w*|stuck|stay\w*|back) (with|to|on) DRUG",
)
_REMEDY = _cue(
    rf"DRUG ({_NOT} )?~4 {_RELIEVES}(?! ~4 but)",
    rf"DRUG ~3 for {_THE}~1 (OTHER )?THIS",
    r"DRUG (stop|end|clear)\w* (the|my) (OTHER )?THIS",
    rf"(treated|managed|controlled|healed|respond\w*|{_OVER}|relieved|eased) ~1 (with|to|on|by) DRUG",
    r"THIS (, )?(so|hence|until|(and )?~2 need\w*) (now )?~4 DRUG",
)
_TAKEN_ALL_ALONG = _cue(
    r"(also|still|usual|kept|keeping|remains|stable|long term|alongside|on top of|added to|years (on|of)) ~2 DRUG",
    r"DRUG ~3 (too|for (years|ages)|forever|continued|unchanged)",
)
_GIVEN_UP = _cue(
    rf"({_STOP}|off|left|leave|gave up on|instead of|in place of|substituted for) ~1 DRUG",
    rf"DRUG (was|is) ({_STOP}|{_SWITCH})",
    r"OTHER ~2 after ~2 DRUG",
    rf"({_SWITCH} ~1 |OTHER )from DRUG",
)
_TAKEN_UP = _cue(
    rf"({_SWITCH} ~2 |OTHER )(to|onto|for) DRUG",
    rf"{_START} ~2 DRUG",
    rf"DRUG (was |is )?{_START}",
    r"(now|put|so|went) ~1 on DRUG|DRUG (now|instead)",
)
_LEFT_BEHIND = _cue(
    rf"THIS (~3 {_OVER}|~2 reason|it gave|made me|led to|prompted|(, )?(and |so )?~3 ({_SWITCH}|put))",
    r"(because|due to|bc of|owing to|after|ended|stopped|no more|no longer|reason|as) ~3 THIS",
)

_WEIGHTS = {
    _CAUSED: 8,
    _COINCIDED: 6,
    _BLAMED: 6,
    _HAS_ITS_OWN: -4,
    _DENIED: -16,
    _CLEARED: -7,
    _REMEDY: -7,
    _TAKEN_ALL_ALONG: -4,
}
# A reaction that ended with a change of drugs, or led to it, belongs to the old drug; any other, to the new one.
_BEFORE_A_CHANGE = _WEIGHTS | {_GIVEN_UP: 6, _TAKEN_UP: -4}
_AFTER_A_CHANGE = _WEIGHTS | {_GIVEN_UP: -3, _TAKEN_UP: 2}


def wording_score(around_drug: str, around_reaction: str) -> int:
    """Above zero where the wording blames the drug, and below where it clears it."""
    weights = _BEFORE_A_CHANGE if _LEFT_BEHIND.search(f" {around_reaction} ") else _AFTER_A_CHANGE
    return sum(weight for cue, weight in weights.items() if cue.search(f" {around_drug} "))
