"""`jethro info`."""

import jethro
from jethro.cli.options import ModelFolder
from jethro.cli.tables import print_table
from jethro.corpus.cleaning import CleaningReport
from jethro.corpus.preparing import CLEANING
from jethro.training.manifest import NOTICE


def info(folder: ModelFolder) -> None:
    """Check a model's files, and describe its data, systems and stages."""
    model = jethro.load(folder)
    manifest, store = model.manifest, model.store
    stages = {stage: store.open(stage) for stage in manifest.stages}
    corpus = stages[manifest.systems[model.default_system].stages["corpus"]]

    text = "tokenised" if manifest.tokenized else "raw"
    print(f"{folder}: {manifest.source} to {manifest.target}, {text} text")
    is_trained = not manifest.systems[model.default_system].is_imported
    print(CleaningReport.load(corpus / CLEANING).summary() if is_trained else "Imported from Moses")
    print()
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
    sizes = {
        stage: sum(file.stat().st_size for file in path.rglob("*"))
        for stage, path in stages.items()
    }
    print_table(
        ["stage", "seconds", "MB"],
        [[stage, f"{store.seconds(stage):.1f}", f"{sizes[stage] / 1e6:.1f}"] for stage in stages],
    )
    if is_trained:
        print(f"\n{NOTICE}")
