"""Times the whole `tmb` command on a large MAF, beside pandas merely reading that file."""

import argparse
import gzip
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import measure


def enlarge(maf: Path, target: Path, rows: int) -> None:
    """Repeat a TCGA MAF's calls under new patients until there are this many."""
    with gzip.open(maf, "rt") as file:
        header, *calls = (line for line in file if not line.startswith("#"))
    with target.open("w") as file:
        file.write(header)
        for row in range(rows):
            copy, call = divmod(row, len(calls))
            before, _, after = calls[call].partition("TCGA-")
            file.write(f"{before}TCGA-{copy % 100:02}{after[2:]}")


def main() -> None:
    """Print both times, and their ratio."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maf", type=Path, help="a gzipped TCGA MAF")
    parser.add_argument("--rows", type=int, nargs="+", default=[200_000, 2_000_000])
    options = parser.parse_args()
    print("| Rows | `tmb`, seconds | Peak GB | `pandas.read_csv`, seconds | Ratio |")
    print("|---|---|---|---|---|")
    for rows in options.rows:
        with TemporaryDirectory() as folder:
            maf, table = Path(folder) / "large.maf", Path(folder) / "tmb.csv"
            enlarge(options.maf, maf, rows)
            ours = measure([sys.executable, "-m", "coverslip", "tmb", maf, "--out", table])
            reading = "import sys, pandas; pandas.read_csv(sys.argv[1], sep='\\t')"
            theirs = measure([sys.executable, "-c", reading, maf]).seconds
        print(
            f"| {rows:,} | {ours.seconds:.1f} | {ours.gigabytes:.2f} | {theirs:.1f} "
            f"| {ours.seconds / theirs:.2f} |"
        )


if __name__ == "__main__":
    main()
