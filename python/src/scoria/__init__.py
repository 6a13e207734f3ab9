"""Scheduling policies in Python, for the cluster simulator Scoria.

A policy is a function that is given a Cluster whenever something has happened:

    def shortest_first(cluster):
        for job in sorted(cluster.waiting, key=lambda job: job.estimate):
            if job.fits:
                cluster.start(job)

    result = scoria.run(shortest_first, fleet="nodes.csv", trace="jobs.csv")

scoria.gym has the same as a Gymnasium environment.
"""

from scoria._child import ChoiceError, Flag, ScoriaError, ScoriaWarning
from scoria._cluster import Cluster, Job, Node, Role
from scoria._run import Policy, Result, load, run

__all__ = ["ChoiceError", "Cluster", "Flag", "Job", "Node", "Policy", "Result", "Role", "ScoriaError", "ScoriaWarning", "load", "run"]
