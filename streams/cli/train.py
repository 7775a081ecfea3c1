"""`adrwatch train`."""

from dataclasses import fields
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from adrwatch.schemas.errors import UserError
from adrwatch.streams.cli.train_options import Data, LabelColumn, Settings, Task, TextColumn, option, with_settings

_TRAIN_EXTRA = ("torch", "transformers", "sklearn", "onnx", "drug_named_entity_recognition")
_POSTS, _YES_OR_NO = [Task.ADR, Task.INTAKE, Task.MENTION], [Task.ADR, Task.MENTION]
# The parts of each are in models/papers/systems.py, which is too slow to import for --help.
TASKS = {
    **dict.fromkeys(["uknlp-linear", "uknlp-cnn", "uknlp-cnn-att", "uknlp-ensemble"], _POSTS),
    **dict.fromkeys(["char-lstm", "char-cnn"], (Task.NORM,)),
    "bert": list(Task),
    "bert-med": _POSTS,
    **dict.fromkeys(["bert-strategy1", "bert-strategy2", "bert-merged"], (Task.ADR,)),
}


@with_settings
def train(
    *,
    system: Annotated[str, typer.Argument(metavar="SYSTEM", help="One of those above.")],
    task: Annotated[Task | None, option("task", None, "What the system is to learn.")] = None,
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder for the result.")],
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    everyday: Annotated[Path | None, option("everyday", "FILE", "Unlabelled posts to take for negatives.")] = None,
    prevalence: Annotated[
        float | None, option("prevalence", "X", "Set the threshold for this share of positives.", min=1e-6, max=0.99)
    ] = None,
    work: Annotated[Path | None, option("work", "DIR", "Keep checkpoints here, where runs can share them.")] = None,
    seed: Annotated[int, option("seed", "N", "Seeds every random choice.")] = 0,
    settings: Settings,
) -> None:
    """Train a system of the two papers, or a whole bundle. If it is stopped, the same command resumes it.

    \b
    SYSTEM          tasks
    uknlp-linear    adr intake mention  logistic regression and SVM on n-grams and lexicons
    uknlp-cnn       adr intake mention  ten multi-width CNNs
    uknlp-cnn-att   adr intake mention  the same, with attention over the widths
    uknlp-ensemble  adr intake mention  the mean of uknlp-linear and uknlp-cnn
    char-lstm       norm                ten hierarchical character LSTMs
    char-cnn        norm                ten hierarchical character CNNs
    bert            all five            plain fine-tuning, on five folds
    bert-med        adr intake mention  with like drug names; needs --knowledge
    bert-strategy1  adr                 with the drugs' side effects; needs --knowledge
    bert-strategy2  adr                 and with MeSH's graph; needs --knowledge
    bert-merged     adr                 the vote of both strategies; needs --knowledge
    default         (no --task)         a whole bundle; --data is a corpus folder

    A setting that is not given has the paper's value.
    """
    _check(system, task, {"everyday": everyday, "prevalence": prevalence, "negatives": settings.negatives})
    if not all(map(find_spec, _TRAIN_EXTRA)):
        raise UserError('training needs the train extra: run pip install ".[train]" in the project\'s folder')
    if task is None:
        _train_bundle(data, output.resolve(), settings, seed)
        typer.echo(f"Wrote {output}. Serve it with: adrwatch scan --bundle {output} FILE", err=True)
        return
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise UserError(f"{output} is not an empty folder; name a new one")
    if work and work.resolve().is_relative_to(output.resolve()):
        raise UserError(f"--work must lie outside {output}")
    from adrwatch.models.papers.build import Job, build_system
    from adrwatch.models.training.records import Columns

    job = Job(
        system, task.value, data, Columns(text_column, label_column), everyday, prevalence, seed, settings.given()
    )
    build_system(job, output.resolve(), work)
    typer.echo(f"Wrote {output}. Serve it with: adrwatch scan --add-system {output} FILE", err=True)


def _check(system: str, task: Task | None, for_yes_or_no: dict[str, object]) -> None:
    if system == "default":
        if task:
            raise UserError("default is a bundle for every task; leave out --task, or name another SYSTEM")
    elif system not in TASKS:
        raise UserError(f"there is no system {system!r}; choose from {', '.join(TASKS)}, default")
    elif task is None:
        raise UserError(f"give --task; {system} can learn {', '.join(TASKS[system])}")
    elif task not in TASKS[system]:
        able = ", ".join(name for name, tasks in TASKS.items() if task in tasks)
        raise UserError(f"{system} cannot learn {task}, only {', '.join(TASKS[system])}; for {task}, train {able}")
    for name, value in for_yes_or_no.items():
        if value and task not in _YES_OR_NO:
            raise UserError(f"--{name} is only for the tasks {' and '.join(_YES_OR_NO)}; leave it out")


def _train_bundle(corpus: Path, output: Path, given: Settings, seed: int) -> None:
    if not given.knowledge:
        raise UserError("default needs --knowledge: the folder with meddra_open_names.tsv")
    from adrwatch.models.training import build, recipe

    chosen = given.given()
    knowledge = chosen.pop("knowledge")
    if foreign := chosen.keys() - {field.name for field in fields(recipe.Settings)}:
        raise UserError(f"default has no setting --{min(foreign).replace('_', '-')}; leave it out")
    build.build_bundle(corpus, knowledge, output, recipe.Settings(**chosen, seed=seed))
