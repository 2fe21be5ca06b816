"""Long work in subprocesses: a queue, progress, and cancelling."""

from pmviz.jobs.runner import Job, Runner

__all__ = ["Job", "Runner"]
