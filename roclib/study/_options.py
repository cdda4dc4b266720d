"""Checks on the study's options, which need no table."""

from roclib._checks import check_choice, check_count, check_positive, check_share
from roclib.study._findings import MODEL_NAMES, Goal


def check_options(
    *,
    sensitivity: object = None,
    specificity: object = None,
    cost_ratio: object = None,
    model: object = "roger",
    seed: object = 0,
    jobs: object = None,
) -> Goal:
    """Refuse a bad option, and say what the threshold is for."""
    check_choice("--model", model, tuple(MODEL_NAMES))
    check_count("--seed", seed, least=0)
    if jobs is not None and jobs != -1:  # joblib's way to ask for every core
        check_count("--jobs", jobs)
    if sum(value is not None for value in (sensitivity, specificity, cost_ratio)) > 1:
        raise ValueError(
            "Give only one of --sensitivity, --specificity and --cost-ratio: "
            "each fixes the threshold."
        )
    if sensitivity is not None:
        return Goal("sensitivity", check_share("--sensitivity", sensitivity, ends=False))
    if specificity is not None:
        return Goal("specificity", check_share("--specificity", specificity, ends=False))
    if cost_ratio is not None:
        return Goal("cost_ratio", check_positive("--cost-ratio", cost_ratio))
    return Goal("youden", None)
