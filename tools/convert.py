"""Turn a folder of FIMI files into stores.

python tools/convert.py FIMI_FOLDER STORE_FOLDER
"""

from __future__ import annotations

import argparse
from pathlib import Path

import bitmine


def main() -> None:
    parser = argparse.ArgumentParser(description="Turn each .dat or .dat.gz file of a folder into a store.")
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    folders = parser.parse_args()
    paths = sorted([*folders.source.glob("*.dat"), *folders.source.glob("*.dat.gz")])
    if not paths:
        parser.error(f"{folders.source} holds no .dat or .dat.gz file")
    try:
        folders.target.mkdir(parents=True, exist_ok=True)
        for path in paths:
            name = path.name.removesuffix(".gz").removesuffix(".dat")
            bitmine.read(path, layout="fimi").save(folders.target / f"{name}.bitmine")
    except (bitmine.BitmineError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
