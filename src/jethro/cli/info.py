"""`jethro info`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import jethro
from jethro.cli.options import ModelFolder
from jethro.cli.tables import print_table, print_text_table
from jethro.corpus.cleaning import CleaningReport
from jethro.corpus.prepared import CLEANING
from jethro.errors import SettingsError
from jethro.training.faults import reading_stages
from jethro.training.manifest import NOTICE
from jethro.training.store import StageStore


def info(
    folder: ModelFolder,
    png: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the networks' training curves.")
    ] = None,
    verify: Annotated[
        bool, Option("--verify", help="Read every file in full, even if it has passed before.")
    ] = False,
) -> None:
    """Check a model's files, and describe its data, systems, settings and stages."""
    model = jethro.load(folder)
    store = StageStore(folder, thorough=verify)
    with reading_stages(store, model.manifest):
        _describe(model, store, png)
    if verify:
        print("\nEvery checksum matches.")


def _describe(model: jethro.Model, store: StageStore, png: Path | None) -> None:
    from jethro.training.records import schedules  # imports pydantic

    folder, manifest = model.folder, model.manifest
    stages = {stage: store.open(stage) for stage in manifest.stages}
    curves = schedules(store, manifest)
    if png:
        _plot(curves, png)

    text = "tokenised" if manifest.tokenized else "raw"
    print(f"{folder}: {manifest.source} to {manifest.target}, {text} text")
    default = manifest.systems[model.default_system]
    corpus = stages[default.stages["corpus"]]
    print(
        "Imported from Moses"
        if default.is_imported
        else CleaningReport.load(corpus / CLEANING).summary()
    )
    print(f"Taught pairs: {len(model.taught):,}. Terms in the glossary: {len(model.glossary):,}.\n")
    print_table(
        ["system", "dev BLEU", ""],
        [
            [
                name,
                "" if system.dev_bleu is None else f"{system.dev_bleu:.2f}",
                "default" if name == model.default_system else "",
            ]
            for name, system in manifest.systems.items()
        ],
    )
    print()
    print_text_table(["system", "part", "settings"], [*_settings(model)])
    if curves:
        print()
        print_text_table(
            ["network", "updates", "minutes", "dev loss", "curve"],
            [*map(_training, curves.items())],
        )
    print()
    sizes = {
        stage: sum(file.stat().st_size for file in path.rglob("*"))
        for stage, path in stages.items()
    }
    print_table(
        ["stage", "seconds", "MB"],
        [[stage, f"{store.seconds(stage):.1f}", f"{sizes[stage] / 1e6:.1f}"] for stage in stages],
    )
    if model.taught or not default.is_imported:
        print(f"\n{NOTICE}")


def _settings(model: jethro.Model) -> Iterator[dict[str, str]]:
    from jethro.training.records import settings_of

    for name, system in model.manifest.systems.items():
        for number, (part, values) in enumerate(settings_of(model.store, system).items()):
            shown = (
                f"{k}={v:.3g}" if isinstance(v, float) else f"{k}={v}" for k, v in values.items()
            )
            yield {"system": "" if number else name, "part": part, "settings": ", ".join(shown)}


def _training(network: tuple[str, dict[str, Any]]) -> dict[str, str]:
    name, schedule = network
    losses = [loss for _, loss in schedule["checks"]]
    least, spread = min(losses), max(losses) - min(losses) or 1
    return {
        "network": name,
        "updates": f"{schedule['updates']:,}",
        "minutes": f"{schedule['elapsed'] / 60:.1f}",
        "dev loss": f"{least:z.3f}",
        "curve": "".join("▁▂▃▄▅▆▇█"[round(7 * (loss - least) / spread)] for loss in losses),
    }


def _plot(curves: dict[str, dict[str, Any]], path: Path) -> None:
    if not curves:
        raise SettingsError("This model has no network, and so no training curve to draw.")
    from jethro.plotting import BLUE, drawing  # imports matplotlib

    # Words, pieces and phrases have losses on different scales, so each network has its own axes.
    with drawing(path, (6, 2.2 * len(curves))) as figure:
        panels = figure.subplots(len(curves), squeeze=False).flat
        for axes, (name, schedule) in zip(panels, curves.items(), strict=True):
            axes.plot(*zip(*schedule["checks"], strict=True), marker=".", color=BLUE)
            axes.set(title=name, xlabel="updates", ylabel="dev loss")
