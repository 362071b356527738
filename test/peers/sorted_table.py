"""Sorting in the simulator, through the graph or without ROS.

Both give each object's outcome, and each scene's true places at its end.
"""

import json
from collections import deque
from dataclasses import asdict
from pathlib import Path

from maskgcrl.behaviours.deployment import Deployment
from maskgcrl.behaviours.settings import BehaviourSettings
from maskgcrl.behaviours.sort import Sort
from maskgcrl.core.zones import TABLEWARE
from maskgcrl.evaluation.lock_step import LockStepSimulation
from maskgcrl.learning.policy import Policy
from maskgcrl.ros import topics
from maskgcrl.sim.settings import WorldSettings
from maskgcrl.sim.sorting_table import SortingTable
from peers.graph import Graph
from peers.probe import Probe
from peers.process import wait_for


def simulate_sort(sorting, process_mask, **settings):
    """One scene. `process_mask` takes the target's name and its true mask."""
    policy = Policy.load(
        Path("ur10e-reach"), {"object_file": TABLEWARE, "seed": 0, "targets": list(sorting.objects)}
    )
    task = policy.task
    scene = SortingTable(task, task.robot, sorting)
    simulation = LockStepSimulation(scene, WorldSettings())
    simulation.process_mask = lambda mask: process_mask(scene.target, mask)
    sort = Sort(task, policy, BehaviourSettings(**settings), sorting)
    deployment = Deployment(simulation.create_executor(sort), publish=lambda fields: None)
    outcomes = list(map(asdict, deployment.sort_scenes(sort, 1, simulated=True)))
    return outcomes, {0: scene.places()}


def run_sort(timeout_s=None, **arguments):
    """Also what was printed."""
    with Probe(realtime=False) as probe:
        recent = deque(maxlen=500)
        probe.listen(topics.TRUTH_SCORE, lambda message: recent.append(message.data))
        heard = probe.record(topics.OUTCOME, lambda message: (message.data, list(recent)))
        with Graph("ur10e_sort", namespace=probe.namespace, **arguments) as graph:
            assert graph.wait(timeout_s) == 0, graph.output
        wait_for(lambda: len(heard) >= graph.output.count("Scene "))
    outcomes, tables = [], {}
    for text, texts in heard:
        outcomes.append(outcome := json.loads(text))
        scores = map(json.loads, reversed(texts))
        score = next(score for score in scores if score["stamp_ns"] <= outcome["stamp_ns"])
        tables[outcome["episode"]] = score["objects_m"]
    return outcomes, tables, graph.output
