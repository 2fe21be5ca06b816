import os
import time
from pathlib import Path

import job_examples
import pytest

from pmviz.engine.jobs import Runner


@pytest.fixture
def runner(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    runner = Runner(workers=1)
    yield runner
    runner.close()


def finished(job):
    assert job.finished.wait(60)
    return job


def started(job):
    for _ in range(6000):
        if job.fraction:
            return job
        time.sleep(0.01)
    pytest.fail("The job reported no progress.")


def test_jobs_run_in_another_process_which_is_reused(runner, tmp_path):
    for name in "ab":
        job = runner.submit(job_examples.write_process_id, path=str(tmp_path / name))
        assert finished(job).error is None
    assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text() != str(os.getpid())


def test_cancelling_frees_the_worker_for_the_queue(runner, tmp_path):
    endless = started(runner.submit(job_examples.wait_for, path=str(tmp_path / "never")))
    queued = runner.submit(job_examples.write_process_id, path=str(tmp_path / "next"))
    assert (endless.text, endless.fraction) == ("Waiting µ", 0.5)
    runner.cancel(endless)
    assert endless.cancelled and finished(queued).error is None


def test_one_visitor_cannot_cancel_a_job_that_another_awaits(runner, tmp_path):
    jobs = [runner.submit(job_examples.wait_for, who, path=str(tmp_path / "go")) for who in "ab"]
    assert jobs[0] is jobs[1]
    runner.cancel(started(jobs[0]), "a")
    (tmp_path / "go").touch()
    assert not finished(jobs[1]).cancelled and jobs[1].error is None


def test_a_dead_worker_is_reported_and_replaced(runner):
    assert "stopped unexpectedly" in finished(runner.submit(job_examples.die)).error
    assert finished(runner.submit(job_examples.refuse)).error == "No such zone."
