"""Long work in subprocesses: a queue, progress, and cancelling."""

from pmviz.engine.jobs.runner import Job, Runner

__all__ = ["Job", "Runner"]
