import numpy as np
import pandas as pd
import pytest

from rocbook.benchmark.sizes import by_size, positives_per_weight
from rocbook.experiments.development import split_of
from rocbook.replication.printed import printed


def test_a_development_split_has_the_papers_sizes():
    paper, split = printed("sebag_table3").loc["promoters"], split_of("promoters", 0, 0)
    assert (len(split.y), len(split.y_test)) == (paper["train"], paper["test"])


def test_each_seed_and_split_has_its_own_rows_and_its_own_seed_for_the_models():
    first, *others = (split_of("vehicle", *key) for key in [(0, 0), (0, 1), (1, 0)])
    assert len({split.seed for split in (first, *others)}) == 3
    assert not any(np.array_equal(first.X, other.X) for other in others)


def test_positives_per_weight_counts_training_positives_and_encoded_columns():
    sizes = positives_per_weight()
    assert len(sizes) == 30 + 8
    assert sizes["haberman"] == pytest.approx(0.8 * 81 / 3)
    assert sizes["promoters"] == pytest.approx(35 / (57 * 4))


def test_datasets_are_grouped_by_name_and_five_positives_per_weight_count_as_many():
    gaps = pd.Series({"a": 1.0, "b": 3.0, "c": 10.0, "d": 20.0})
    few, many = by_size(gaps, pd.Series({"e": 1, "d": 9, "c": 5, "b": 4.9, "a": 1}))
    assert (few.mean, many.mean) == (2, 15)
