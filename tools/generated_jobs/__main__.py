from __future__ import annotations

from tools import generated_jobs, releases
from tools._captured import check_each, release_parser
from tools.generated_jobs.check import check


def main() -> None:
    parser = release_parser("generated-jobs", generated_jobs.__doc__, releases.JAX)
    parser.add_argument("--jobs", type=int, default=60, help="for each release")
    parser.add_argument("--seed", type=int, default=0, help="that of the first job")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.jobs)
    check_each(options.releases, lambda release: check(release, seeds))


if __name__ == "__main__":
    main()
