"""Labels as probabilities, so that a second opinion can temper a noisy label or supply a missing one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from adrwatch.models.tasks import POST_TASKS
from adrwatch.models.training.corpus import Example

Shares = Sequence[float]
Opinion = Mapping[str, Shares]

SECOND_OPINION = 0.35  # its weight beside a label that is already there


@dataclass(frozen=True)
class SoftExample(Example):
    shares: Opinion = field(default_factory=dict)


def shares_of(example: Example, task: str) -> Shares:
    """Each class's probability; all zero where the task's label is unknown."""
    if isinstance(example, SoftExample) and task in example.shares:
        return example.shares[task]
    return [float(example.classes.get(task) == n) for n in range(POST_TASKS[task])]


def with_opinion(example: Example, opinion: Opinion) -> SoftExample:
    shares = {task: shares_of(example, task) for task in POST_TASKS if task in example.classes}
    for task, said in opinion.items():
        known = shares.get(task, said)
        shares[task] = [old + SECOND_OPINION * (new - old) for old, new in zip(known, said, strict=True)]
    likeliest = {task: said.index(max(said)) for task, said in shares.items()}
    return SoftExample(example.text, {**likeliest, **example.classes}, example.spans, shares)
