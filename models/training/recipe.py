"""How the gate and the classifiers are made. Each step keeps its result in a work folder, so a run can be resumed."""

import math
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec

from adrwatch.models.drugs.lexicon import Entry, Lexicon, name_key
from adrwatch.models.serving.gate import Gate
from adrwatch.models.training import sparse
from adrwatch.models.training.corpus import Corpus, Example
from adrwatch.models.training.dictionary import build_dictionary
from adrwatch.models.training.gate import fit_gate
from adrwatch.models.training.loop import WARM_UP, Network, batches_by_tokens, fit, warm_up_and_fall
from adrwatch.models.training.networks.backbone import load_tokenizer
from adrwatch.models.training.networks.distillation import Distillation
from adrwatch.models.training.networks.post_batches import PostBatches
from adrwatch.models.training.networks.post_encoder import PostEncoder
from adrwatch.models.training.recent_posts import RecentPosts
from adrwatch.models.training.shrinking import cut
from adrwatch.models.training.soft_labels import Opinion
from adrwatch.models.training.steps import cached_artifact, packed, seeded
from adrwatch.models.training.teachers import opinions
from adrwatch.models.training.tweets import Tweets
from adrwatch.models.training.variations import Variations, denials

Shape = TypeVar("Shape")

TOKENS_A_POST = 60  # turns the batch size into tokens
HEAD_RATE = 1e-3
# For each round of pruning: the share of the encoder's work that stays, and the share of the training that follows.
ROUNDS = [(1.0, 0.16), (0.65, 0.14), (0.48, 0.14), (0.36, 0.56)]
TEACHER_EPOCHS, TEACHER_BATCH, TEACHER_RATE = 4, 160, 3e-5


@dataclass(frozen=True)
class Settings:
    encoder: str = "intfloat/e5-small-v2"
    phrase_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    teacher_encoder: str | None = None  # a larger one, which learns the labels first
    epochs: int = 5  # of the post encoder
    batch_size: int = 32  # posts of a usual length
    rate: float = 1.2e-4  # of the post encoder
    members: int = 3  # character LSTMs
    whole: bool = False  # leave the encoders unpruned
    teachers: Sequence[Path] = ()  # bundles
    seed: int = 0


class Recipe:
    """`symptoms` are names of reactions, whose words the dictionary must not take for misspelt drugs."""

    def __init__(self, corpus: Corpus, symptoms: Iterable[str], settings: Settings, work: Path) -> None:
        self.settings, self.work = settings, work
        self.lexicon = Lexicon(self._cached("drugs", dict[str, Entry], lambda: self._dictionary(corpus, symptoms)))
        self.tweets, self.recent = Tweets(corpus, self.lexicon), RecentPosts(corpus, self.lexicon)

    @cached_property
    def gate(self) -> tuple[dict[str, int], int]:
        """The words' weights and the threshold."""
        return self._cached(
            "gate", tuple[dict[str, int], int], lambda: fit_gate(self.tweets, self.recent, self.lexicon)
        )

    def linear(self) -> bytes:
        def fitted() -> bytes:
            return packed(**sparse.fit_linear([*self.tweets.for_linear(self._near_misses), *self.recent.labelled]))

        return cached_artifact(self.work / "linear.npz", fitted)

    def post_encoder(self) -> PostEncoder:
        """It is cut in rounds as it learns. Cutting early makes the longer part cheaper, and leaves time to recover."""
        settings = self.settings
        if settings.teachers:
            self.recent.consult(self._teachers_say)
        rng, taught = seeded(settings.seed, "posts"), bool(settings.teacher_encoder)
        network = PostEncoder(settings.encoder)
        # The labelled posts hold few of the vocabulary's words, and moving those would part them from the rest.
        network.bert.get_input_embeddings().requires_grad_(taught)
        epochs = (self._labelled(rng) + (self._for_teacher(rng) if taught else []) for _ in range(settings.epochs))
        batches, done = _batches(network, epochs, settings.batch_size, rng), 0
        teacher = self._teacher(settings.teacher_encoder) if settings.teacher_encoder else None
        rounds = [(1.0, 1.0)] if settings.whole else ROUNDS
        for share, time in rounds:
            own = batches[done : (done := done + math.ceil(time * len(batches)))]
            if share < 1:
                cut(network, share, own, self.work / f"posts-{share}.safetensors")
            learner: Network = network
            tensors = PostBatches(own, network.tokenizer)
            if teacher:
                learner = Distillation(network, teacher)
                tensors = PostBatches(own, network.tokenizer, teacher.tokenizer, Variations(self.tweets.drug_names))
            optimizer = network.optimizer(settings.rate / share**0.5, HEAD_RATE * share)  # a thinner network bears more
            rate = warm_up_and_fall if (share, time) == rounds[-1] else _to_a_half
            fit(learner, tensors, optimizer, self.work / f"posts-{share}.pt", rate)
        return network

    def _teacher(self, pretrained: str) -> PostEncoder:
        rng = seeded(self.settings.seed, "teacher")
        network = PostEncoder(pretrained, teacher=True)
        batches = _batches(network, (self._labelled(rng) for _ in range(TEACHER_EPOCHS)), TEACHER_BATCH, rng)
        optimizer = network.optimizer(TEACHER_RATE, HEAD_RATE / 4)
        fit(network, PostBatches(batches, network.tokenizer), optimizer, self.work / "teacher.pt")
        return network

    def _labelled(self, rng: random.Random) -> list[Example]:
        tweets = self.tweets.epoch(self._doubt("tweets", self.tweets.adr), self._near_misses, rng)
        posts = tweets + self.recent.epoch(self._doubt("recent", self.recent.labelled), rng)
        return [*posts, *denials(posts, rng)]

    def _for_teacher(self, rng: random.Random) -> list[Example]:
        return self.tweets.for_teacher(self._near_misses, rng) + self.recent.for_teacher(rng)

    def _doubt(self, name: str, posts: Sequence[Example]) -> list[float]:
        return self._cached(f"doubt-{name}", list[float], lambda: sparse.held_out_scores(posts, "adr") if posts else [])

    def _cached(self, name: str, shape: type[Shape], make: Callable[[], Shape]) -> Shape:
        saved = cached_artifact(self.work / f"{name}.json", lambda: msgspec.json.encode(make()))
        return msgspec.json.decode(saved, type=shape)

    @cached_property
    def _near_misses(self) -> list[Example]:
        """The everyday tweets that pass the gate, or nearly: the only ones that the classifiers will meet."""
        weights, threshold = self.gate
        gate, everyday = Gate(weights, threshold * 3 // 4, self.lexicon), self.tweets.everyday
        return [everyday[place] for place in gate.passing([post.text for post in everyday])]

    def _teachers_say(self, texts: list[str]) -> list[Opinion]:
        return self._cached("teachers", list[Opinion], lambda: opinions(self.settings.teachers, texts))

    def _dictionary(self, corpus: Corpus, symptoms: Iterable[str]) -> dict[str, Entry]:
        pieces = load_tokenizer(self.settings.encoder).get_vocab()
        english = {piece.removeprefix("Ġ") for piece in pieces if piece.isalpha()}  # RoBERTa's sign for a space
        english |= {word for symptom in symptoms for word in name_key(symptom).split()}
        return build_dictionary(corpus.drug_tweets(), corpus.everyday_tweets(), english)


def _batches(
    network: PostEncoder, epochs: Iterable[list[Example]], size: int, rng: random.Random
) -> list[list[Example]]:
    tokens = size * TOKENS_A_POST
    return [batch for posts in epochs for batch in batches_by_tokens(posts, tokens, network.lengths(posts), rng)]


def _to_a_half(step: int, total: int) -> float:
    """The rate of a round after which training goes on."""
    return warm_up_and_fall(step, total) if step < WARM_UP * total else 1 - step / total / 2
