"""The posts are invented. [...] marks a drug, and <...>N a reaction to the Nth drug named."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adrwatch.models.drugs.lexicon import Mention
from adrwatch.models.serving.attribution import likeliest_drugs

POSTS = [
    "[Zoloft] gave me <diarrhea>1 and [Lexapro] gave me <headaches>2",
    "<Rash>1 from [Lamictal], <tremor>2 from [lithium], <weight gain>3 from [Depakote]",
    "tried [Prozac] (<insomnia>1), [Paxil] (<weight gain>2) and [Effexor] (<sweats>3)",
    "<Itching>1, <flushing>1 and <nausea>1 with [morphine]. No issues with [fentanyl].",
    "My GP thinks [amlodipine], not [ramipril], is causing the <swollen gums>1",
    "thought the <rash>2 was from [amoxicillin] but it turned out to be [allopurinol]",
    "[Percocet] doesn\u2019t make me <itchy>2 the way [Norco] does",
    "less <drowsy>2 on [Allegra] than I was on [Benadryl]",
    "Switched from [Celexa] to [Wellbutrin] because of the <low libido>1",
    "Switched from [Celexa] to [Wellbutrin] and now I have <ringing in my ears>2",
    "moved to [losartan] from [ramipril] and the <cough>2 is finally gone",
    "Started [Buspar] alongside my usual [Lexapro] and the <dizziness>1 is unreal",
    "the [Imodium] is for the <runs>2 the [Augmentin] gave me",
    "Following [infliximab] she developed <psoriasis>1, which was treated with [clobetasol].",
    "I have taken [Vyvanse] and [Concerta]; the former caused <palpitations>1, the latter <headaches>2.",
]
PIECES = ["[a]", "[b]", "[c]", "<x>1", "the latter", "from", "not", "and", ",", "\n", "İ", "😭", "DRUG", "THAT"]


def found_and_marked(post):
    text, drugs, spans, numbers = "", [], [], []
    for drug, reaction, number, plain in re.findall(r"\[(.+?)\]|<(.+?)>(\d)|([^[<]+)", post):
        start, text = len(text), text + drug + reaction + plain
        if drug:
            drugs.append(Mention(start, len(text), "common", (drug,)))
        elif reaction:
            spans.append((start, len(text)))
            numbers.append(int(number))
    return likeliest_drugs(text, spans, drugs), [drugs[n - 1].ingredients[0] if drugs else None for n in numbers]


@pytest.mark.parametrize("post", POSTS)
def test_each_reaction_goes_to_the_drug_that_the_post_blames(post):
    found, marked = found_and_marked(post)
    assert found == marked


def test_a_reaction_goes_to_the_only_drug_or_to_none():
    assert found_and_marked("so <dizzy>1 today. not sure about [Lyrica]")[0] == ["Lyrica"]
    assert found_and_marked("so <dizzy>1 today")[0] == [None]


def test_a_long_post_is_read_like_a_short_one():
    found, _ = found_and_marked(" ".join(f"[drug{n}] gave me <a rash>1." for n in range(500)))
    assert found == [f"drug{n}" for n in range(500)]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20))
def test_every_reaction_gets_one_of_the_drugs_named(pieces):
    found, _ = found_and_marked(" ".join(pieces))
    assert len(found) == pieces.count("<x>1")
    assert set(found) <= ({piece[1] for piece in pieces if piece[0] == "["} or {None})
