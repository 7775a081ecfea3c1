import json

import pytest


@pytest.mark.parametrize(
    ("phrase", "code", "name"),
    [
        ("can't sleep", "10022437", "Insomnia"),
        ("HEADACHES", "10019211", "Headache"),
        ("put on twenty pounds", "10047899", "Weight increased"),
        ("nausious", "10028813", "Nausea"),
        ("rhabdomyolysis", "10039020", "Rhabdomyolysis"),
    ],
)
def test_a_phrase_gets_its_preferred_term(models, phrase, code, name):
    [term] = models.normalize([phrase])
    assert (term.code, term.name) == (code, name)


@pytest.mark.parametrize("phrase", ["", "  ", "12345", "\ud800", "pizza delivery", "headache " * 100])
def test_what_is_no_reaction_phrase_gets_no_term(models, phrase):
    assert models.normalize([phrase]) == [None]


def test_a_term_does_not_depend_on_the_other_phrases(models):
    phrases = ["dry mouth", "sore arm", "so tired", "dry mouth", "hair falling out", "", "ringing ears", "itchy skin"]
    assert models.normalize(phrases) == [models.normalize([phrase])[0] for phrase in phrases]


def test_top_adds_the_likeliest_terms_even_where_none_is_credible(adrwatch):
    lines = adrwatch("normalize", "--top", 3, input="can't sleep\npizza delivery\n\n").stdout.splitlines()
    coded, uncoded, empty = map(json.loads, lines)
    scores = [term["score"] for term in coded["alternatives"]]
    assert coded["alternatives"][0] == {"code": "10022437", "name": "Insomnia", "score": coded["score"]}
    assert scores == sorted(scores, reverse=True)
    assert (uncoded["code"], len(uncoded["alternatives"]), empty["alternatives"]) == (None, 3, [])


def test_a_code_with_no_open_name_says_so_with_null(adrwatch):
    found = json.loads(adrwatch("normalize", "hangover").stdout)
    assert found == {"text": "hangover", "code": "10019133", "name": None, "score": found["score"]}
