"""Score every system of a trained model, and save the table under a name.

python benchmarks/report.py MODEL DATA/tvsub/test.tok --name paper-preset-advice --device cuda
"""

import argparse
from pathlib import Path

import torch
from measuring import save
from models import figures_of, training_of
from tables import markdown

import jethro


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--name", required=True)
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()

    model = jethro.load(options.model, device=options.device)
    evaluation = model.evaluate(options.test, exact_matches=False)
    rows = [
        {"system": name} | figures_of(score) | training_of(model, name)
        for name, score in evaluation.systems.items()
    ]
    seconds = {stage: model.store.seconds(stage) for stage in model.manifest.stages}
    device = torch.cuda.get_device_name() if options.device == "cuda" else options.device
    figures = {"rows": rows, "signature": evaluation.signature, "stage seconds": seconds}
    save(options.name, figures | {"device": device})
    print(markdown(rows))


if __name__ == "__main__":
    main()
