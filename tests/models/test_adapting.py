"""`adrwatch adapt`, on invented posts whose reviewers count only what is said of one drug."""

import itertools
import json

import numpy as np
import pytest
from typer.testing import CliRunner

from adrwatch.cli.commands import app
from adrwatch.models import Models
from adrwatch.models.adapting.correction import learn
from adrwatch.models.serving.adaptation import Adaptation, Features
from adrwatch.schemas.errors import UserError

SYMPTOMS = ["insomnia", "a rash", "bad headaches", "nausea", "night sweats", "dizziness", "a dry mouth", "cramps"]
WHEN = ["today", "last week", "again", "all month"]
REPORTS = [
    (f"{drug} gave me {symptom} {when}", drug == "zoloft")
    for symptom, when, drug in itertools.product(SYMPTOMS, WHEN, ["zoloft", "ibuprofen"])
]


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def written(path, rows):
    path.write_text("".join(json.dumps({"text": text, "label": int(label)}) + "\n" for text, label in rows))
    return path


@pytest.fixture(scope="module")
def adapted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapted")
    said = run("adapt", "--data", written(folder / "train.jsonl", REPORTS[:48]), "-o", folder / "runs" / "mine")
    assert "The bundle is adapted." in said
    return folder / "runs" / "mine"


def test_the_adapted_bundle_is_better_on_posts_that_it_did_not_see(adapted, tmp_path):
    test = written(tmp_path / "test.jsonl", REPORTS[48:])
    before, after = (run("evaluate", one, "--task", "adr", "--data", test, "--json") for one in ("default", adapted))
    assert json.loads(after)["f1"] > json.loads(before)["f1"] + 0.1


def test_it_keeps_a_reports_reactions_and_names_itself_in_the_version(adapted, models):
    mine, post = Models(adapted), ["zoloft gave me cramps today"]
    assert mine.classify(post)[0].reactions == models.classify(post)[0].reactions != ()
    assert mine.version == f"{models.version}+mine"


def test_it_is_not_adapted_twice_and_promises_no_recall(adapted, tmp_path):
    with pytest.raises(UserError, match="is adapted already"):
        run("adapt", "--data", written(tmp_path / "more.jsonl", REPORTS), "-o", tmp_path / "out", "--bundle", adapted)
    with pytest.raises(UserError, match="no precision-recall curve"):
        Models(adapted, adr_recall=0.9)


def test_too_few_reviews_leave_the_copy_unchanged(models, tmp_path):
    assert "unchanged" in run("adapt", "--data", written(tmp_path / "few.jsonl", REPORTS[:8]), "-o", tmp_path / "out")
    copy, texts = Models(tmp_path / "out"), [text for text, _ in REPORTS[:8]]
    assert (copy.version, copy.classify(texts)) == (models.version, models.classify(texts))


def posts(log_odds, word):
    return [Features(np.array([1, score]), np.array([word], np.uint32)) for score in log_odds]


def test_reviews_that_agree_with_the_bundle_but_for_chance_seldom_change_it():
    def is_changed(rng):
        log_odds = rng.normal(0, 3, 200)
        features = [Features(np.array([1, score]), np.unique(rng.integers(300, size=20))) for score in log_odds]
        return bool(learn(features, rng.logistic(size=200) < log_odds, 0.5).arrays)

    assert sum(is_changed(np.random.default_rng(seed)) for seed in range(10)) <= 1


@pytest.mark.parametrize(("rejected", "flags_new_posts"), [(0, False), (60, True)])
def test_it_flags_new_posts_only_if_unflagged_ones_were_rejected_too(rejected, flags_new_posts):
    groups = [(posts([1] * 30, 1), True), (posts([1] * 30, 2), False), (posts([-1] * 30, 3), True)]
    groups.append((posts([-1] * rejected, 4), False))
    rows = [(post, label) for some, label in groups for post in some]
    features, labels = zip(*(rows[n] for n in np.random.default_rng(0).permutation(len(rows))), strict=True)
    adaptation = Adaptation(learn(features, np.array(labels), 0.5).arrays)
    [wrongly_flagged], [overlooked] = posts([1], 2), posts([-1], 3)
    assert adaptation.shift(wrongly_flagged) < -1
    assert (adaptation.shift(overlooked) > 1) == flags_new_posts
