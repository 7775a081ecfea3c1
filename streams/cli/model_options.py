"""Options of the commands that run the models."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from adrwatch.streams.cli.groups import option_group

if TYPE_CHECKING:
    from adrwatch.models import Models

Bundle = Annotated[
    Path | None,
    typer.Option(envvar="ADRWATCH_BUNDLE", metavar="DIR", help="A model bundle to use in place of the default one."),
]
Drugs = Annotated[
    Path | None,
    typer.Option(envvar="ADRWATCH_DRUGS", metavar="FILE", help="Your own drug names, which always pass the gate."),
]
Meddra = Annotated[
    Path | None,
    typer.Option(envvar="ADRWATCH_MEDDRA", metavar="DIR", help="Code to all the terms of your MedDRA ASCII release."),
]
AddSystems = Annotated[
    list[Path] | None,
    typer.Option(
        "--add-system",
        envvar="ADRWATCH_ADD_SYSTEM",
        metavar="DIR",
        help="A trained system to join its task's ensemble.",
    ),
]
UseSystems = Annotated[
    list[Path] | None,
    typer.Option(
        "--use-system", envvar="ADRWATCH_USE_SYSTEM", metavar="DIR", help="A trained system to serve in its place."
    ),
]
AdrRecall = Annotated[
    float | None,
    typer.Option(envvar="ADRWATCH_ADR_RECALL", metavar="X", help="Aim to flag this share of ADR posts, such as 0.8."),
]
AdrPrecision = Annotated[
    float | None,
    typer.Option(envvar="ADRWATCH_ADR_PRECISION", metavar="X", help="Or aim for this share of flags to be right."),
]
Device = Annotated[str, typer.Option(envvar="ADRWATCH_DEVICE", metavar="cpu|cuda", help="Where the networks run.")]


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """Each is the parameter of `Models` that has its name."""

    bundle: Bundle = None
    drugs: Drugs = None
    meddra: Meddra = None
    add_systems: AddSystems = None
    use_systems: UseSystems = None
    adr_recall: AdrRecall = None
    adr_precision: AdrPrecision = None
    device: Device = "cpu"

    def models(self) -> "Models":
        from adrwatch.models import Models

        return Models(**vars(self))

    def files(self) -> list[Path]:
        """Those that the options name, which no output may replace."""
        from adrwatch.models.bundle import own_files

        folders = filter(None, [self.bundle, *(self.add_systems or ()), *(self.use_systems or ())])
        return [*filter(None, [self.drugs]), *(file for folder in folders for file in own_files(folder))]


with_models = option_group("model_options", ModelOptions)
with_normalizer = option_group("model_options", ModelOptions, without={"drugs", "adr_recall", "adr_precision"})
