"""`whymiss run` and `whymiss check`, on real JAX."""

import signal


def test_a_cause_and_then_its_fix(project):
    job = ("run", "-m", "train", "-o", "x")
    output, answer, status = project.whymiss(*job, FAULT="ragged")
    assert (output, status) == ("trained -o x\n", 0)
    assert len(answer.splitlines()) <= 15
    for words in ("train_step compiled 3 times", "`tokens`", " train.py:10", "lost", "Fix: Pad"):
        assert words in answer
    details = answer.split("Details: whymiss ")[1].split()
    assert "train_step compiled 3 times" in project.whymiss(*details)[0]
    assert (project.folder / ".whymiss/.gitignore").read_text() == "*\n"
    assert "Fixed: train_step now compiles once, which saved" in project.whymiss(*job)[1]


def test_a_job_that_fails_is_not_fixed_and_passes_no_check(project):
    job = ("run", "-o", "ci.zip", "train.py", "fail")
    assert project.whymiss(*job, FAULT="ragged")[2] == 7
    assert project.whymiss("check", "ci.zip", "--max-compiles", "1")[2] == 1
    answer = project.whymiss(*job)[1]
    assert answer.startswith("whymiss: The job failed.") and "Fixed" not in answer
    assert project.whymiss("check", "ci.zip", "--max-compiles", "1")[2] == 3


def test_check_reads_the_workers_of_a_capture_and_never_a_stale_one(project):
    project.write(
        "parent.py", "import subprocess, sys; subprocess.run([sys.executable, 'train.py'])"
    )
    check = ("check", "ci.zip", "--max-compiles", "train_step=1")
    project.whymiss("run", "-o", "ci.zip", "parent.py", FAULT="ragged")
    assert project.whymiss(*check)[2] == 1
    project.whymiss("run", "-o", "ci.zip", "parent.py")
    assert project.whymiss(*check)[2] == 0
    project.whymiss("run", "-o", "ci.zip", "-c", "pass")
    output, _, status = project.whymiss(*check)
    assert status == 3 and "was judged, and not ci." in output


def test_twice_does_not_take_its_own_cache_for_the_jobs(project):
    answer = project.whymiss("run", "--twice", "train.py")[1]
    assert "A cache would serve train_step" in answer and "no cache directory" in answer
    threshold = "jax.config.update('jax_persistent_cache_min_compile_time_secs', 99)"
    project.write("slow.py", f"import jax; {threshold}; import train")
    answer = project.whymiss("run", "--twice", "slow.py", cached=True)[1]
    assert "A cache would serve train_step" in answer and "now hits" not in answer


def test_twice_finds_a_changing_key_and_leaves_the_cache_alone(project):
    twice = ("run", "--twice", "train.py")
    answer = project.whymiss(*twice, cached=True, FAULT="seed")[1]
    assert "train_step: A constant" in answer and "train.py:8" in answer
    assert "Fixed: train_step now" in project.whymiss(*twice, FAULT="own")[1]
    assert not list(project.folder.glob("*cache"))


def test_twice_still_sees_a_directory_that_is_new_at_each_launch(project):
    answer = project.whymiss("run", "--twice", "train.py", FAULT="temp")[1]
    assert "different cache directories" in answer


def test_an_interrupted_job_still_gets_its_answer(project):
    # A shell's background jobs ignore SIGINT, and these tests may be one.
    heeding = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    process = project.start("run", "train.py", "wait", options=heeding, FAULT="ragged")
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    answer = process.communicate(timeout=30)[1]
    assert "KeyboardInterrupt" in answer and "train_step compiled 3 times" in answer
    assert process.returncode == -signal.SIGINT


def test_of_several_ranks_the_first_answers(project):
    job = {"WORLD_SIZE": "2", "FAULT": "ragged"}
    ranks = [project.start("run", "train.py", RANK=str(rank), **job) for rank in (0, 1)]
    assert [it.communicate()[1].count("compiled 3 times") for it in ranks] == [1, 0]


def test_the_gate(project):
    def check(*conditions):
        return project.whymiss("check", "ci.zip", *conditions)

    job = ("run", "-o", "ci.zip", "train.py")
    project.whymiss(*job, cached=True, FAULT="ragged")
    verdict, _, status = check("--max-compiles", "train_step=1")
    assert status == 1 and "tokens: f32[4] → f32[5] → f32[6]" in verdict
    assert [check("--expect-hits")[2], check("--max-compiles", "train_step=3")[2]] == [1, 0]
    assert check("--max-compiles", "trian_step=3")[2] == 3

    project.whymiss(*job, cached=True)
    assert check("--expect-hits", "--max-compiles", "train_step=0")[2] == 0
    project.whymiss(*job, cached=True, JAX_ENABLE_COMPILATION_CACHE="false")
    verdict, _, status = check("--expect-hits")
    assert status == 1 and "jax_enable_compilation_cache is off" in verdict
