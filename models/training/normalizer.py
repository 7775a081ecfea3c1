"""How the normalizer is made. Each network keeps a checkpoint in the work folder, so a run can be resumed."""

from collections import Counter, defaultdict
from pathlib import Path

import msgspec
import torch

from adrwatch.models.bundle import MemberSpec
from adrwatch.models.serving.voters import PRECEDENTS
from adrwatch.models.tasks import NORM
from adrwatch.models.training.corpus import Corpus
from adrwatch.models.training.export.char_lstm import export_char_lstms
from adrwatch.models.training.export.phrase_encoder import export_phrase_encoder
from adrwatch.models.training.loop import batches_of, fit
from adrwatch.models.training.networks.char_lstm import HierarchicalCharLstm
from adrwatch.models.training.networks.phrase_encoder import PhraseEncoder
from adrwatch.models.training.networks.vocabulary import piece_counts, prune_vocabulary
from adrwatch.models.training.phrases import Phrases
from adrwatch.models.training.recipe import Settings
from adrwatch.models.training.shrinking import Batches, shrink
from adrwatch.models.training.steps import packed, seeded

# The weights' sum is an inverse temperature. It was chosen on norm.dev, so that a score is the chance of being right.
NORMALIZERS = [MemberSpec("encoder", "phrases", {NORM: 0.76}), MemberSpec("char_lstm", "char-lstm", {NORM: 0.14})]
LAYERS = 4
VOCABULARY = 18_000
ENCODER_EPOCHS, LSTM_EPOCHS = 8, 20
ROUNDS = [(0.45, 1), (0.22, 10), (0.21, 12)]  # of shrinking


def train_normalizer(phrases: Phrases, corpus: Corpus, settings: Settings, work: Path) -> dict[str, bytes]:
    """The normalizer's files in a bundle, by name."""
    encoder = _phrase_encoder(phrases, corpus, settings, work)
    lstms = [_char_lstm(phrases, f"char-lstm-{member}", settings, work) for member in range(settings.members)]
    vectors, classes = encoder.vectors(phrases.in_posts).half(), encoder.labels(phrases.in_posts)
    return {
        "terms.json": msgspec.json.encode(phrases.terms),
        "phrases.onnx": export_phrase_encoder(encoder, [example.text for example in phrases.own[::8]]),
        "phrases.tokenizer.json": encoder.tokenizer.to_str().encode(),
        "char-lstm.onnx": export_char_lstms(lstms, len(phrases.terms)),
        PRECEDENTS: packed(vectors=vectors.numpy(), classes=classes.numpy()),
    }


def _phrase_encoder(phrases: Phrases, corpus: Corpus, settings: Settings, work: Path) -> PhraseEncoder:
    rng, labelled = seeded(settings.seed, "phrases"), phrases.own + phrases.others
    network, by_term = PhraseEncoder(settings.phrase_encoder, len(phrases.terms)).eval(), defaultdict(list)
    for example in labelled:
        by_term[example.classes[NORM]].append(example)
    # The whole pretrained encoder places the terms, and the shortened one learns to reach them.
    few_of_each = [example for found in by_term.values() for example in rng.sample(found, min(len(found), 8))]
    network.start_from(few_of_each + phrases.non_reactions(200, rng))
    network.shorten(LAYERS)

    # Every piece of an open name stays, since a user's MedDRA release is written in their words.
    medical = piece_counts(network.tokenizer, [*(example.text for example in labelled), *phrases.names])
    counts = piece_counts(network.tokenizer, corpus.drug_tweets()) + Counter(dict.fromkeys(medical, 100))
    prune_vocabulary(network, counts, VOCABULARY)
    network.bert.get_input_embeddings().requires_grad_(False)  # or the words that no phrase has would be left behind

    batches = []
    for _ in range(ENCODER_EPOCHS):
        batches += batches_of(phrases.for_encoder(rng), 64, network.length, rng)
    fit(network, batches, network.optimizer(2e-4, head_rate=1e-3), work / "phrase-encoder.pt")
    if not settings.whole:

        def epoch() -> Batches:
            return batches_of(phrases.lessons(rng), 64, network.length, rng)

        shrink(network, ROUNDS, epoch, 4e-4, work / "phrase-student")
    return network


def _char_lstm(phrases: Phrases, name: str, settings: Settings, work: Path) -> HierarchicalCharLstm:
    rng = seeded(settings.seed, name)
    network, batches = HierarchicalCharLstm(phrases.tweeted), []
    for _ in range(LSTM_EPOCHS):
        batches += batches_of(phrases.for_lstm(rng), 32, lambda example: len(example.text), rng)
    fit(network, batches, torch.optim.RMSprop(network.parameters(), lr=0.004, alpha=0.95), work / f"{name}.pt")
    return network
