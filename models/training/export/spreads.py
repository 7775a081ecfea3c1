"""Measure what a trained encoder's linear layers are fed, so that its graph can round that on a fixed scale."""

import random
from collections import defaultdict
from collections.abc import Sequence

import torch
from tokenizers import Tokenizer
from transformers import PreTrainedModel

from adrwatch.models.training.export.graph import Spread
from adrwatch.models.training.invented import written_posts

POSTS, JUMBLES = 150, 30
LONGEST_JUMBLE = 100  # tokens


def measure_spreads(model: PreTrainedModel, tokenizer: Tokenizer, typical: Sequence[str] = ()) -> dict[str, Spread]:
    """By the layer's name. `typical` texts join the invented posts."""
    seen: dict[str, list[torch.Tensor]] = defaultdict(list)

    def note(layer: torch.nn.Linear, given: tuple[torch.Tensor]) -> None:
        rows = given[0][0].cpu()
        seen[names[layer]].append(torch.stack([rows.amin(0), rows.amax(0), rows.mean(0)]))

    names = {layer: name for name, layer in model.named_modules() if isinstance(layer, torch.nn.Linear)}
    hooks = [layer.register_forward_pre_hook(note) for layer in names]
    model.train(False)
    with torch.no_grad():
        for text in (*typical, *_sample(tokenizer)):
            model(torch.tensor([tokenizer.encode(text).ids], device=model.device))
    for hook in hooks:
        hook.remove()
    by_layer = {name: torch.stack(texts, 1) for name, texts in seen.items()}
    return {name: Spread(low.amin(0), high.amax(0), mean.mean(0)) for name, (low, high, mean) in by_layer.items()}


def _sample(tokenizer: Tokenizer) -> list[str]:
    """Invented posts, and jumbles of the vocabulary that stand for whatever else people write."""
    rng, pieces = random.Random(0), range(tokenizer.get_vocab_size())
    forms = ("{}", "@user {}", "{} https://t.co/a #health")
    posts = [rng.choice(forms).format(post.text) for post in rng.sample(written_posts(), POSTS)]
    sizes = (round(LONGEST_JUMBLE ** rng.random()) for _ in range(JUMBLES))
    return posts + [tokenizer.decode(rng.choices(pieces, k=size)) for size in sizes]
