"""Apply the thresholds to a reading."""

from msgspec import Struct

from adrwatch.models.bundle import Thresholds
from adrwatch.models.serving.attribution import likeliest_drugs
from adrwatch.models.serving.reader import Reading
from adrwatch.models.serving.spans import drug_mentions, reaction_spans
from adrwatch.models.tasks import INTAKE_LABELS, NO_INTAKE
from adrwatch.schemas import Drug, Intake, IntakeScores, Reaction, Verdict

DIGITS = 4


class Findings(Struct, frozen=True):
    """The fields of a record that the classifiers fill in. Reactions are not coded yet."""

    medication: Verdict
    drugs: tuple[Drug, ...]
    intake: Intake
    adr: Verdict
    reactions: tuple[Reaction, ...]


def decide(reading: Reading, thresholds: Thresholds) -> Findings:
    text, drugs = reading.text, drug_mentions(reading, thresholds)
    # A name on the user's own list is a medicine, whatever the models make of it.
    medication = 1.0 if any(drug.kind == "own" for drug in drugs) else reading.medication
    adr = _verdict(reading.adr, thresholds.adr)
    reactions = reaction_spans(reading, drugs, thresholds) if adr.label else []
    return Findings(
        medication=_verdict(medication, thresholds.medication),
        drugs=tuple(Drug(start, end, text[start:end], name) for start, end, _, names in drugs for name in names),
        intake=_intake([round(float(score), DIGITS) for score in reading.intake], thresholds.intake),
        adr=adr,
        reactions=tuple(
            Reaction(start, end, text[start:end], drug)
            for (start, end), drug in zip(reactions, likeliest_drugs(text, reactions, drugs), strict=True)
        ),
    )


def _verdict(score: float, threshold: float) -> Verdict:
    return Verdict(round(score, DIGITS) >= threshold, round(score, DIGITS))


def _intake(scores: list[float], threshold: float) -> Intake:
    best = max(scores[:NO_INTAKE])
    return Intake(INTAKE_LABELS[scores.index(best) if best >= threshold else NO_INTAKE], IntakeScores(*scores))
