"""An encoder that learns to answer as it did before it was cut. No label is used."""

import copy
from collections.abc import Iterator, Sequence

import torch
from torch.nn.functional import kl_div, mse_loss
from torch.nn.utils.rnn import pad_sequence

from adrwatch.models.training.corpus import Example
from adrwatch.models.training.loop import Network
from adrwatch.models.training.networks.backbone import Backbone

VECTORS_WEIGHT = 0.5  # of the last layer's vectors, which tell far more about a text than its answers do
EARLY_EXIT_WEIGHT = 0.5


class Student(Network):
    """Every exit imitates the teacher's last one."""

    def __init__(self, network: Backbone) -> None:
        super().__init__()
        self.network = network
        # Set past torch's registry, so that the teacher is neither trained nor saved.
        self._teacher = [copy.deepcopy(network).eval().requires_grad_(False)]
        self._taught: dict[str, torch.Tensor] = {}

    def loss(self, batch: Sequence[Example]) -> torch.Tensor:
        texts, (teacher,) = [example.text for example in batch], self._teacher
        _, layers, mask = self.network.eval().read_layers(texts)  # dropout would only blur the imitation
        vectors = self._teachers_vectors(texts)
        wanted = teacher.answer(teacher.depths[-1], vectors, mask)
        loss = VECTORS_WEIGHT * mse_loss(layers[-1][mask], vectors[mask]) / vectors[mask].var(0).mean()
        for task, weight, logits in self._answers(layers, mask):
            gaps = kl_div(logits.log_softmax(-1), wanted[task].softmax(-1), reduction="none")
            loss = loss + weight * _unpadded(gaps, mask).sum() / len(batch)
        return loss

    def wobble(self, batch: Sequence[Example]) -> torch.Tensor:
        """A random number whose gradient's covariance is the curvature of `loss` (the Fisher information)."""
        _, layers, mask = self.network.eval().read_layers([example.text for example in batch])
        vectors = layers[-1][mask]
        curvature = 2 * VECTORS_WEIGHT * len(batch) / vectors.numel() / vectors.detach().var(0).mean()
        wobble = curvature.sqrt() * (vectors * torch.randn_like(vectors)).sum()
        for _, weight, logits in self._answers(layers, mask):
            logs = _unpadded(logits, mask).log_softmax(-1)
            wobble = wobble + ((weight * logs.detach().exp()).sqrt() * torch.randn_like(logs) * logs).sum()
        return wobble

    def _answers(self, layers: Sequence[torch.Tensor], mask: torch.Tensor) -> Iterator[tuple[str, float, torch.Tensor]]:
        for depth in self.network.depths:
            share = 1 if depth == self.network.depths[-1] else EARLY_EXIT_WEIGHT
            for task, logits in self.network.answer(depth, layers[depth], mask).items():
                yield task, share * self.network.task_weights[task], logits

    def _teachers_vectors(self, texts: Sequence[str]) -> torch.Tensor:
        teacher = self._teacher[0].to(self.device)
        if new := [text for text in texts if text not in self._taught]:
            encodings, vectors, _ = teacher.read(new)
            for text, encoding, rows in zip(new, encodings, vectors, strict=True):
                self._taught[text] = rows[: len(encoding)].half().cpu()
        return pad_sequence([self._taught[text] for text in texts], batch_first=True).to(self.device).float()


def _unpadded(answers: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """A tagger has an answer for each token, and a classifier one for each text."""
    return answers[mask] if answers.dim() == 3 else answers
