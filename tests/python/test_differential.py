"""A few of the programs that `./dev differential` runs by the thousand."""

from captures import NEWEST

from tools.differential.__main__ import check


def test_the_four_inputs_alone_give_the_keys_of_random_programs():
    assert check(NEWEST, programs=8, seed=0).startswith("8 programs")
