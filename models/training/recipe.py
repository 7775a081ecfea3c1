"""How the gate and the classifiers are made. Each step keeps its result in a work folder, so a run can be resumed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from adrwatch.models.drugs.lexicon import Entry, Lexicon, name_key
from adrwatch.models.serving.gate import Gate
from adrwatch.models.training import sparse
from adrwatch.models.training.corpus import Corpus, Example
from adrwatch.models.training.dictionary import build_dictionary
from adrwatch.models.training.gate import fit_gate
from adrwatch.models.training.loop import batches_of, fit
from adrwatch.models.training.networks.backbone import load_tokenizer
from adrwatch.models.training.networks.post_encoder import PostEncoder
from adrwatch.models.training.posts import Posts
from adrwatch.models.training.shrinking import Batches, shrink
from adrwatch.models.training.soft_labels import Opinion
from adrwatch.models.training.steps import kept, packed, seeded
from adrwatch.models.training.teachers import opinions

# Of shrinking: the share of the work that stays, and the time to recover as a multiple of the training epochs.
ROUNDS = [(0.55, 0.08), (0.38, 0.25), (0.27, 0.67), (0.25, 0.9)]


@dataclass(frozen=True)
class Settings:
    encoder: str = "intfloat/e5-small-v2"
    phrase_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    epochs: int = 3  # of the post encoder
    rate: float = 1e-4  # of the post encoder
    members: int = 3  # character LSTMs
    whole: bool = False  # leave the encoders unpruned
    teachers: Sequence[Path] = ()
    seed: int = 0


class Recipe:
    """`symptoms` are names of reactions, whose words the dictionary must not take for misspelt drugs."""

    def __init__(self, corpus: Corpus, symptoms: Iterable[str], settings: Settings, work: Path) -> None:
        self.settings, self.work = settings, work
        dictionary = kept(self.work / "drugs.json", lambda: self._dictionary(corpus, symptoms))
        self.lexicon = Lexicon(msgspec.json.decode(dictionary, type=dict[str, Entry]))
        self.posts = Posts(corpus, self.lexicon)

    @cached_property
    def gate(self) -> tuple[dict[str, int], int]:
        """The words' weights and the threshold."""
        saved = kept(self.work / "gate.json", lambda: msgspec.json.encode(fit_gate(self.posts, self.lexicon)))
        return msgspec.json.decode(saved, type=tuple[dict[str, int], int])

    def linear(self) -> bytes:
        return kept(
            self.work / "linear.npz", lambda: packed(**sparse.fit_linear(self.posts.for_linear(self._near_misses)))
        )

    def post_encoder(self) -> PostEncoder:
        if self.settings.teachers:
            self.posts.consult(self._teachers_say)
        saved = kept(
            self.work / "doubt.json", lambda: msgspec.json.encode(sparse.held_out_scores(self.posts.adr, "adr"))
        )
        doubt, rng = msgspec.json.decode(saved), seeded(self.settings.seed, "posts")
        network, batches = PostEncoder(self.settings.encoder), []
        for _ in range(self.settings.epochs):
            batches += batches_of(self.posts.epoch(doubt, self._near_misses, rng), 32, network.length, rng)
        fit(network, batches, network.optimizer(self.settings.rate, head_rate=1e-3), self.work / "post-encoder.pt")
        batches = batches_of(self.posts.finish(doubt, self._near_misses, rng), 32, network.length, rng)
        fit(network, batches, network.optimizer(self.settings.rate / 3, 3e-4), self.work / "post-encoder-finish.pt")
        if not self.settings.whole:

            def epoch() -> Batches:
                return batches_of(self.posts.lessons(doubt, self._near_misses, rng), 32, network.length, rng)

            rounds = [(share, time * self.settings.epochs) for share, time in ROUNDS]
            shrink(network, rounds, epoch, 1.5 * self.settings.rate, self.work / "post-student")
        return network

    @cached_property
    def _near_misses(self) -> list[Example]:
        """The everyday tweets that pass the gate, or nearly: the only ones that the classifiers will meet."""
        weights, threshold = self.gate
        gate, everyday = Gate(weights, threshold * 3 // 4, self.lexicon), self.posts.everyday
        return [everyday[place] for place in gate.passing([post.text for post in everyday])]

    def _teachers_say(self, texts: list[str]) -> list[Opinion]:
        saved = kept(self.work / "teachers.json", lambda: msgspec.json.encode(opinions(self.settings.teachers, texts)))
        return msgspec.json.decode(saved, type=list[Opinion])

    def _dictionary(self, corpus: Corpus, symptoms: Iterable[str]) -> bytes:
        pieces = load_tokenizer(self.settings.encoder).get_vocab()
        english = {piece.removeprefix("Ġ") for piece in pieces if piece.isalpha()}  # RoBERTa's sign for a space
        english |= {word for symptom in symptoms for word in name_key(symptom).split()}
        return msgspec.json.encode(build_dictionary(corpus.drug_tweets(), corpus.everyday_tweets(), english))
