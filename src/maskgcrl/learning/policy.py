"""A policy: a network with the task that it was trained for, and its file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
import torch

from maskgcrl.core import stored
from maskgcrl.core.arrays import Array, Floats, Observation
from maskgcrl.core.control.servo import Servo
from maskgcrl.core.errors import UserError
from maskgcrl.core.task import Task, check_deployment, policy_task
from maskgcrl.core.tasks import AnyTask, any_layouts, any_policy_task
from maskgcrl.learning.networks import PolicyNetwork
from maskgcrl.learning.sets import SetNetwork
from maskgcrl.learning.settings import NetworkSettings

Network = PolicyNetwork | SetNetwork


def weights_of(network: Network) -> dict[str, Array]:
    return {name: tensor.cpu().numpy().copy() for name, tensor in network.state_dict().items()}


class AnyPolicy:
    """For a robot or for the tray."""

    _task_of = staticmethod(any_policy_task)

    def __init__(self, task: AnyTask, shape: NetworkSettings) -> None:
        """An untrained policy, with weights drawn from the task's seed."""
        self.task, self.shape = task, shape
        self.layouts, self.actions = any_layouts(task), len(task.action_names)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(task.settings.seed)
            self.network: Network = (
                SetNetwork(shape)
                if task.settings.agent == "sets"
                else PolicyNetwork(self.layouts, self.actions, shape)
            )
        self.network.requires_grad_(False)

    @classmethod
    def load(cls, policy: Path, given: Mapping[str, Any] | None = None) -> Self:
        """From a policy file, a run folder, a shipped policy's name or `servo`.

        `given` settings that it cannot serve are refused.
        """
        task = cls._task_of(policy, given or {})
        if isinstance(task, Task):
            if stored.located_policy(policy) == stored.SERVO:
                return cast(Self, ServoPolicy(task))
            check_deployment(policy, task)
        path = stored.policy_path(policy)
        header, weights = stored.read(path, "policy")
        loaded = cls(task, NetworkSettings.parse(header["network"], path))
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise UserError(f"{path} is damaged: some of its weights are not finite.")
        try:
            loaded.set_weights(weights)
        except RuntimeError as error:
            raise UserError(f"{path} is damaged: {error}") from None
        return loaded

    def save(self, path: Path, steps: int, weights: Mapping[str, Array] | None = None) -> None:
        """Write the policy's own weights, or others for the same network."""
        header = {"task": self.task.model_dump(mode="json"), "network": dict(self.shape)}
        stored.write(path, "policy", header | {"steps": steps}, weights or weights_of(self.network))

    def set_weights(self, weights: Mapping[str, Array]) -> None:
        self.network.load_state_dict({key: torch.from_numpy(x) for key, x in weights.items()})

    def act(self, observation: Observation, noise: Floats | None = None) -> Floats:
        """Actions in ±1, one row a robot: the best, or a sample for this standard normal noise."""
        return act(self.network, observation, noise)


class Policy(AnyPolicy):
    """For a robot: `load` refuses a sorting policy."""

    task: Task
    _task_of = staticmethod(policy_task)


class ServoPolicy(Policy):
    """The visual servo, wherever a policy is run. It has no network to save or to train."""

    def __init__(self, task: Task) -> None:
        self.task, self._servo = task, Servo(task)
        self.layouts, self.actions = any_layouts(task), len(task.action_names)

    def act(self, observation: Observation, noise: Floats | None = None) -> Floats:
        return self._servo.act(observation)


def act(network: Network, observation: Observation, noise: Floats | None) -> Floats:
    device = network.actor.heads.device
    with torch.inference_mode():
        tensors = {key: torch.as_tensor(value, device=device) for key, value in observation.items()}
        mean, log_std = (part.cpu().numpy() for part in network.forward(tensors, noise))
    action: Floats = np.tanh(mean if noise is None else mean + np.exp(log_std) * noise)
    return action.astype(np.float32, copy=False)
