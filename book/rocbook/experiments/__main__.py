"""Run the book's long experiments. An interrupted run continues when it is started again."""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path

from joblib import parallel_config

from rocbook.experiments.experiment import Experiment, all_experiments
from rocbook.experiments.running import code_digest, run_whole

JOURNALS = Path("_build", "experiments")


def run_all(experiments: list[Experiment], journals: Path, *, check: bool) -> list[str]:
    """Store each experiment's rows. If `check`, name those that disagree with the stored ones."""
    disagreeing = []
    for experiment in experiments:
        rows = run_whole(experiment, journals / f"{experiment.name}.jsonl")
        if not check:
            experiment.path.parent.mkdir(exist_ok=True)
            rows.to_csv(experiment.path, index=False, lineterminator="\n")
        elif not (differences := experiment.disagreements(rows, whole=True)).empty:
            print(f"{experiment.name} differs from {experiment.path.name}:\n{differences}")
            disagreeing.append(experiment.name)
    if not disagreeing:  # Otherwise the new rows are kept, so that storing them needs no rerun.
        for experiment in experiments:
            (journals / f"{experiment.name}.jsonl").unlink()
    return disagreeing


def main(arguments: list[str]) -> None:
    known = all_experiments()
    parser = argparse.ArgumentParser("python make.py experiments", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"by default, all: {', '.join(known)}")
    add("--check", action="store_true", help="compare with data/results, and write nothing there")
    add("--dask", metavar="ADDRESS", help="use the workers of this Dask scheduler")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"no experiment is called {unknown[0]}. Choose from {', '.join(known)}.")
    chosen = [known[name] for name in dict.fromkeys(options.names or known)]

    with ExitStack() as stack:
        if options.dask:
            try:
                from distributed import Client

                stack.enter_context(Client(options.dask))
            except ImportError:
                sys.exit("--dask needs the package distributed: run pip install distributed")
            except (OSError, ValueError) as error:
                sys.exit(f"Cannot reach a Dask scheduler at {options.dask}: {error}")
            stack.enter_context(parallel_config(backend="dask"))
        disagreeing = run_all(chosen, JOURNALS / code_digest(), check=options.check)
    if disagreeing:
        sys.exit(f"These experiments no longer give the stored results: {', '.join(disagreeing)}.")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        print("\nInterrupted. Run the same command again to continue.", file=sys.stderr)
        sys.exit(130)
