"""The character models of Han, Tran, Rios and Kavuluru (UKNLP, SMM4H 2017), with the paper's sizes."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.functional import cross_entropy, dropout
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from adrwatch.models.members.char_lstm import CHARACTER_CLASSES, CHARACTERS, pieces, spell
from adrwatch.models.tasks import NORM
from adrwatch.models.training.corpus import Example
from adrwatch.models.training.loop import Network

UNITS = 200
SPELT = 32 + 8  # the width of a character and its class


class CharacterModel(Network):
    """Composes each word from its characters, then the phrase from its words. A flat one reads characters alone.

    `vectors` are appended to the composed words: `vocabulary` gives each word's row, and others get the first.
    """

    def __init__(
        self,
        terms: int,
        flat: bool = False,
        vocabulary: Mapping[str, int] | None = None,
        vectors: NDArray[np.float32] | None = None,
    ) -> None:
        super().__init__()
        self.flat, self.vocabulary, self.vectors = flat, vocabulary or {}, vectors
        self.characters = nn.Embedding(CHARACTERS, 32)
        self.classes = nn.Embedding(len(CHARACTER_CLASSES), 8)
        self.add_layers(SPELT if flat else UNITS + (0 if vectors is None else vectors.shape[1]))
        self.output = nn.Linear(2 * UNITS, terms)

    def add_layers(self, word_width: int) -> None:
        raise NotImplementedError

    def compose_words(self, characters: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        """From a padded column of vectors for each word, one vector for each."""
        raise NotImplementedError

    def compose_phrases(self, words: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError

    def forward(self, phrases: Sequence[str]) -> torch.Tensor:
        places: dict[str, int] = {}  # a word is composed once, however often the batch has it
        columns = [
            torch.tensor([places.setdefault(word, len(places)) for word in pieces(phrase, self.flat)])
            for phrase in phrases
        ]
        characters, classes, lengths = map(torch.from_numpy, spell(list(places)).values())
        spelt = torch.cat([self.characters(characters.to(self.device)), self.classes(classes.to(self.device))], 2)
        words = spelt[0] if self.flat else self.compose_words(spelt, lengths)
        if self.vectors is not None:
            rows = self.vectors[[self.vocabulary.get(word.lower(), 0) for word in places]]
            words = torch.cat([words, torch.from_numpy(rows).to(self.device)], 1)
        pooled = self.compose_phrases(words[pad_sequence(columns)], torch.tensor(list(map(len, columns))))
        logits: torch.Tensor = self.output(dropout(pooled, 0.5, self.training))
        return logits

    def loss(self, batch: Sequence[Example]) -> torch.Tensor:
        labels = torch.tensor([example.classes[NORM] for example in batch], device=self.device)
        return cross_entropy(self([example.text for example in batch]), labels)


class HierarchicalCharLstm(CharacterModel):
    """A forward LSTM reads each word's characters; a bidirectional one reads the words, and is max-pooled."""

    def add_layers(self, word_width: int) -> None:
        self.character_lstm = nn.LSTM(SPELT, UNITS)
        self.word_lstm = nn.LSTM(word_width, UNITS, bidirectional=True)

    def compose_words(self, characters: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        _, (last_states, _) = self.character_lstm(pack_padded_sequence(characters, lengths, enforce_sorted=False))
        words: torch.Tensor = last_states[0]
        return words

    def compose_phrases(self, words: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        states, _ = self.word_lstm(pack_padded_sequence(words, lengths, enforce_sorted=False))
        return pad_packed_sequence(states, padding_value=-1.0)[0].amax(0)


class HierarchicalCharCnn(CharacterModel):
    """A max-pooled convolution in the place of each LSTM."""

    def add_layers(self, word_width: int) -> None:
        self.character_filters = nn.Conv1d(SPELT, UNITS, 5, padding=2)
        width = 5 if self.flat else 3
        self.word_filters = nn.Conv1d(word_width, 2 * UNITS, width, padding=width // 2)

    def compose_words(self, characters: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        return _convolve(self.character_filters, characters, lengths)

    def compose_phrases(self, words: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        return _convolve(self.word_filters, words, lengths)


def _convolve(filters: nn.Conv1d, columns: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    real = (torch.arange(len(columns)) < lengths[:, None, None]).to(columns.device)
    maps: torch.Tensor = filters(columns.permute(1, 2, 0) * real)
    return (maps.relu() * real).amax(2)
