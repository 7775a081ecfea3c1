"""Word vectors and lexicons, and what the systems make of them."""

import gzip
import random

import numpy as np
import pytest

from adrwatch.models.features.hitsz import Hints, Inputs
from adrwatch.models.features.uknlp import Features, Lexicons
from adrwatch.models.papers.hitsz import transe
from adrwatch.models.papers.hitsz.training import cleaning_tokenizer
from adrwatch.models.papers.knowledge import Knowledge
from adrwatch.models.papers.uknlp.vector_files import read_vectors
from adrwatch.schemas.errors import UserError

GLOVE = b"the 1 0\nPill 0.5 -2\npill 9 9\nrare 3 3\n"
BINARY = b"4 2\n" + b"".join(
    word + b" " + np.array(numbers, "<f4").tobytes() + b"\n" for word, *numbers in map(bytes.split, GLOVE.splitlines())
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE),
        ("windows.txt", b"\xef\xbb\xbf" + GLOVE.replace(b"\n", b" \r\n")),
        ("word2vec.vec", b"4 2\n" + GLOVE),
        ("word2vec", BINARY),
        ("word2vec.bin.gz", gzip.compress(BINARY)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_vector_format_gives_the_wanted_words_and_the_commonest(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    vectors = read_vectors(tmp_path / name, {"pill"}, first=1)
    assert {word: vector.tolist() for word, vector in vectors.items()} == {"the": [1, 0], "pill": [0.5, -2]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "line 1: expected a word2vec header"),
        (b"the 1 0\npill 1\n", "line 2: expected a word and 2 numbers"),
        (b"the 1 0\npill 1 nan\n", "line 2: the vector holds something other than numbers"),
        (b"the 1 0\npill 1 2 3\n", "line 2: expected a word and 2 numbers"),
        (b"der 1 0\n", "no vector for any word"),
        (BINARY[:-6], "cut off or damaged after 3 of its 4 words"),
    ],
)
def test_a_bad_vector_file_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(UserError, match=message):
        read_vectors(tmp_path / "vectors", {"pill"}, first=1)


def test_the_linear_features_are_the_papers(knowledge):
    found = Knowledge(knowledge)
    lexicons = Lexicons({"i": 1, "i love": 2}, found.sentiment(), found.reactions(), [*found.drug_names()])
    features = Features(lexicons)("I love that she never took Zoloft; hate the headache, can\u2019t sleep")
    assert sum(name.startswith("sentiment:") for name in features) == 11
    expected = {
        "count:i love": 1,
        "tf-idf:i love": pytest.approx(2 / 5**0.5),
        "sentiment:negative words": 1,
        "sentiment:score of pairs": 0.5,
        "sentiment:score": 1,
        "lexicon:count": 2,
        "lexicon:concept c2": 1,
        "lexicon:source SIDER": 1,
        "negation:count": 2,
        "pronoun:third negated": 1,
    }
    assert {name: features[name] for name in expected} == expected


def test_hitsz_cleaning_drops_handles_links_emoticons_and_repeats(encoder):
    text = "@pat gave me😩nausea!!! :-( https://example.org/x <3"
    encoding = cleaning_tokenizer(encoder).encode(text, add_special_tokens=False)
    assert encoding.tokens == ["gave", "me", "nausea", "!"]
    assert text[slice(*encoding.offsets[2])] == "nausea"


def test_the_second_segment_holds_the_drugs_effects_with_those_in_the_post_first(knowledge, encoder):
    found = Knowledge(knowledge)
    hints = Hints(64, found.drug_names(), effects=found.side_effects(), entities={"sertraline": 7})
    inputs = Inputs(cleaning_tokenizer(encoder), hints)
    encoding, own, entities = inputs("zoloft insomnia")
    assert encoding.tokens[own:] == ["insomnia", ",", "nausea", "[SEP]"]
    assert (encoding.type_ids, entities) == ([0] * 4 + [1] * 4, [0, 7])
    assert inputs("zoloft pizza").encoding.tokens[own:] == ["nausea", ",", "insomnia", "[SEP]"]
    assert inputs("pizza " * 100).encoding.tokens.count("pizza") == 100


def test_bert_med_adds_the_names_that_are_like_the_post(encoder):
    names, idf = {"advil": [], "advil cold": [], "xanax": []}, {"advil": 5, "cold": 5, "xanax": 5, "took": 1}
    inputs = Inputs(cleaning_tokenizer(encoder), Hints(64, names, idf, similarity=0.1))
    assert inputs.second_segment("took Advil", []) == ["advil", "advil cold"]


def test_transe_puts_drugs_of_one_class_together(tmp_path):
    triples = [(f"{kind} {n}", "acts as", kind) for kind in "abcd" for n in range(10)]
    vectors = transe.embed(triples, [head for head, _, _ in triples], random.Random(0), tmp_path / "transe.pt")
    cosines = vectors[1:] @ vectors[0]
    assert cosines[:9].mean() > cosines[9:].mean() + 0.3


def test_mesh_is_read_from_its_own_xml(tmp_path):
    def record(name, number, more=""):
        name = f"<DescriptorName><String>{name}</String></DescriptorName>"
        trees = f"<TreeNumberList><TreeNumber>{number}</TreeNumber></TreeNumberList>"
        return f"<DescriptorRecord>{name}{trees}{more}</DescriptorRecord>"

    action = (
        "<PharmacologicalActionList><PharmacologicalAction><DescriptorReferredTo><DescriptorName><String>Analgesics"
        "</String></DescriptorName></DescriptorReferredTo></PharmacologicalAction></PharmacologicalActionList>"
    )
    records = record("Acids", "D02") + record("Ibuprofen", "D02.1", action)
    (tmp_path / "desc2024.xml").write_text(f"<DescriptorRecordSet>{records}</DescriptorRecordSet>")
    assert Knowledge(tmp_path).mesh_triples() == [
        ("ibuprofen", "acts as", "analgesics"),
        ("ibuprofen", "is a", "acids"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("drugbank_vocabulary.csv", "id,name\n1,x\n", "line 1: no header with the columns Common name, Synonyms"),
        ("adr_lexicon.tsv", "c1\tache\tCHV\nc2,pain,CHV\n", "line 2: expected 3 columns with tabs"),
        ("unigrams.txt", "good\t1\nbad\tlow\n", "line 2: the second column is not a score"),
        ("drug_names.tsv.gz", "not gzip", "damaged gzip"),
    ],
)
def test_a_bad_lexicon_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    found = Knowledge(tmp_path)
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        found.drug_names(), found.reactions(), found.sentiment(), found.side_effects()
