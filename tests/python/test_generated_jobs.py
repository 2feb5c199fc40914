"""A few dozen of the jobs that `./dev generated-jobs` runs by the hundred."""

import pytest
from captures import MIDDLE, NEWEST

from tools.generated_jobs.check import check


@pytest.mark.parametrize(("release", "seeds"), [(MIDDLE, range(20)), (NEWEST, range(20, 48))])
def test_the_planted_paths_are_named_and_no_others(release, seeds):
    assert check(release, seeds).startswith(f"{len(seeds)} jobs")
