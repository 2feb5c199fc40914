"""A few dozen of the jobs that `./dev generated-jobs` runs by the hundred."""

import pytest
from captures import MIDDLE, NEWEST

from tools.generated_jobs.check import check


@pytest.mark.parametrize(
    ("release", "seeds"),
    [
        (MIDDLE, range(20)),
        (NEWEST, range(20, 48)),
        # These hold the arguments of lower, of pmap and of scan as no other release here does.
        ("0.4.32", [2013, 2023]),
        ("0.8.0", [2009, 2022]),
        ("0.8.2", [2022, 2024, 2029]),
        ("0.10.2", [2009, 2022]),
    ],
)
def test_the_planted_paths_are_named_and_no_others(release, seeds):
    assert check(release, seeds).startswith(f"{len(seeds)} jobs")
