"""Move shipped results to their new keys, after a change that leaves their numbers as they were.

python scripts/move_results.py Loco Ablation ...

A key covers the names of constants, so renaming one orphans results that take minutes to build.
Name only studies whose computation is unchanged, then run `pmviz build --only-missing`.
"""

import json
import sys

from pmviz.engine.running import manifest_of
from pmviz.engine.store.layers import MANIFEST, Layer
from pmviz.studies import shipped


def main(unchanged: list[str]) -> None:
    layer = Layer.shipped()
    stored = {
        p.parent.name: json.loads(p.read_bytes()) for p in layer.results.glob(f"*/{MANIFEST}")
    }
    for study in shipped.studies():
        if type(study).__name__ not in unchanged or study.key in stored:
            continue
        for key, manifest in stored.items():
            if manifest_of(study).items() <= manifest.items():
                for root in (layer.results, layer.models):
                    if (root / key).exists():
                        (root / key).rename(root / study.key)
                print(f"{key} is now {study.key}")


if __name__ == "__main__":
    main(sys.argv[1:])
