"""Outside data, read from its makers' wheels so that none of it is committed."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DOWNLOADS = ROOT / ".downloads"
SHARED = ROOT.parent / "shared"
RESULTS = ROOT / "benchmarks" / "results"


def wheel(name: str, version: str) -> zipfile.ZipFile:
    """Fetch a wheel once, without its dependencies."""
    path = DOWNLOADS / f"{name}-{version}-py3-none-any.whl"
    if not path.exists():
        command = ["pip", "download", "-q", "--no-deps", "-d", str(DOWNLOADS), f"{name}=={version}"]
        subprocess.run([sys.executable, "-m", *command], check=True)
    return zipfile.ZipFile(path)


def bfcl(category: str) -> list[dict[str, Any]]:
    """The even lines of a BFCL category, with their answers. The odd ones are held out."""
    archive = wheel("bfcl_eval", "2026.3.23")

    def even_lines(folder: str) -> list[dict[str, Any]]:
        lines = archive.read(f"bfcl_eval/data/{folder}BFCL_v4_{category}.json").splitlines()
        return [json.loads(line) for line in lines[::2]]

    cases = even_lines("")
    if "irrelevance" in category:
        return [{**case, "ground_truth": []} for case in cases]
    return [{**answer, **case} for case, answer in zip(cases, even_lines("possible_answer/"), strict=True)]


def spread(cases: list[Any], count: int | None) -> list[Any]:
    """A fixed sample, evenly spaced over the list."""
    if count is None or count >= len(cases):
        return cases
    return [cases[index * len(cases) // count] for index in range(count)]
