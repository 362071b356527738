"""Soft actor-critic: the one update that every task and agent uses."""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import Tensor

from maskgcrl.learning.compute import choose_compiler, choose_device, choose_dtype
from maskgcrl.learning.cuda_graph import EagerRunner, GraphRunner
from maskgcrl.learning.encoders import pixels
from maskgcrl.learning.flat import FlatAdam, bind_parameters, flatten
from maskgcrl.learning.networks import PolicyNetwork, Tensors
from maskgcrl.learning.policy import AnyPolicy
from maskgcrl.learning.replay import Batch
from maskgcrl.learning.schedule import Phase, Scalars, UpdateSchedule
from maskgcrl.learning.settings import SacSettings
from maskgcrl.learning.stacking import load_observation


class Sac:
    """Trains a copy of a policy's network. Only the critics' loss trains the convolutions.

    `update` prepares everything that varies between updates as host arrays. The methods below
    `_run_updates` read only tensors and never synchronize, so a GPU replays them as a CUDA graph.
    """

    def __init__(
        self, policy: AnyPolicy, settings: SacSettings, trained_actor: bool = False
    ) -> None:
        """A `trained_actor` is frozen at first, or untrained critics would degrade it."""
        self.settings = settings
        self.updates = 0
        self.losses = dict.fromkeys(("critic_loss", "actor_loss"), torch.zeros(()))
        has_gripper = policy.task.action_names[-1] == "gripper"
        self._motion_axes = policy.actions - has_gripper
        self._schedule = UpdateSchedule(settings, policy.actions, trained_actor)
        sees_pixels = "image" in policy.layouts
        self.device = choose_device(settings, sees_pixels)
        self._dtype = choose_dtype(settings, self.device, policy.shape.width, sees_pixels)
        seed = policy.task.settings.seed
        self._generator = torch.Generator().manual_seed(seed)

        self.network = deepcopy(policy.network).to(self.device).requires_grad_()
        self.average = deepcopy(self.network).requires_grad_(False)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed + 1)
            self.critics = self.network.critics(settings.critics)
        self.critics.to(self.device)
        self._target = deepcopy(self.critics).requires_grad_(False)
        # The critics' own weights without gradients, which the actor's loss does not need.
        self._detached_critics = deepcopy(self._target)
        encoder = self.network.encoder
        self._target_encoder = deepcopy(encoder) if settings.target_encoder else None

        compiler = choose_compiler(settings, self.device, sees_pixels)
        options = settings.learning_rate, settings.gradient_norm, settings.weight_limit, compiler
        critic_parameters = [*self.critics.parameters(), *(encoder.parameters() if encoder else ())]
        log_temperature = torch.tensor([math.log(settings.temperature)], device=self.device)
        self._critic_adam = FlatAdam(critic_parameters, *options)
        self._actor_adam = FlatAdam(self.network.actor.parameters(), *options)
        self._temperature_adam = FlatAdam([log_temperature], settings.temperature_rate)
        bind_parameters(self._detached_critics.parameters(), self._critic_adam.weights)
        target_convolutions = self._target_encoder.parameters() if self._target_encoder else ()
        self._target_weights = flatten([*self._target.parameters(), *target_convolutions])
        self._average_actor = flatten(self.average.actor.parameters())
        average_encoder = self.average.encoder
        self._average_encoder = flatten(average_encoder.parameters()) if average_encoder else None

        self._load_inputs = compiler(self._load_network_inputs)
        self._targets = compiler(self._compute_targets)
        self._values = compiler(self._compute_values)
        self._actor_loss = compiler(self._compute_actor_loss)
        self._runner = EagerRunner(self._run_updates, self.device)
        # The sets agent indexes with Python lists, which are copies from the host.
        if self.device.type == "cuda" and isinstance(self.network, PolicyNetwork):
            torch.backends.cudnn.benchmark = True
            self._runner = GraphRunner(self._run_updates, self.device)

    @property
    def temperature(self) -> Tensor:
        return self._temperature_adam.weights.exp()

    def update(self, batch: Batch) -> None:
        """One update for each `settings.batch` transitions of `batch`. A GPU only queues them."""
        if self.updates == 0 and self.settings.level_start:
            self._initialise_values(float(batch.reward.mean() / (1 - batch.discount.mean())))
        update_count = math.ceil(len(batch.action) / self.settings.batch)
        indices = range(self.updates + 1, self.updates + 1 + update_count)
        arrays = {"action": batch.action, "reward": batch.reward, "discount": batch.discount}
        arrays |= {f"current/{key}": array for key, array in batch.observation.items()}
        arrays |= {f"next/{key}": array for key, array in batch.next_observation.items()}
        for key in ("next_noise", "noise"):
            arrays[key] = torch.randn(batch.action.shape, generator=self._generator).numpy()
        arrays["scalars"] = np.array([self._schedule.compute_scalars(i) for i in indices], "f")
        storage = {f"storage/{key}": tensor for key, tensor in batch.storage.items()}
        phases = tuple(self._schedule.get_phase(index) for index in indices)
        self.losses |= self._runner.run(arrays, storage, phases)
        self.updates += update_count

    def _initialise_values(self, value: float) -> None:
        """Set the critics' output to `value`: at long range the mask reward varies by about 0.01,
        less than an untrained critic's noise."""
        for critics in (self.critics, self._target):
            critics.heads.level(value)

    def _run_updates(self, inputs: Tensors, phases: Sequence[Phase]) -> Tensors:
        """Returns the last losses. Targets are computed once, since the target critics are slow."""
        storage = _select_group(inputs, "storage/")
        target = self._targets(
            self._load_inputs(_select_group(inputs, "next/"), storage),
            inputs["next_noise"],
            reward=inputs["reward"],
            discount=inputs["discount"],
        )
        columns = self._load_inputs(_select_group(inputs, "current/"), storage)
        columns |= {"action": inputs["action"], "noise": inputs["noise"], "target": target}
        minibatches = (torch.split(column, self.settings.batch) for column in columns.values())
        losses = {}
        for phase, row, *values in zip(phases, inputs["scalars"], *minibatches, strict=True):
            minibatch = dict(zip(columns, values, strict=True))
            scalars = Scalars(*row.unbind())
            errors, features = self._update_critics(minibatch, phase, scalars)
            if phase.trains_actor:
                losses["actor_loss"] = self._update_actor(minibatch, features, scalars)
            if phase.updates_targets:
                online_weights = self._critic_adam.weights[: len(self._target_weights)]
                self._target_weights.lerp_(online_weights, self.settings.target_rate)
        return losses | {"critic_loss": errors.square().mean()}

    def _autocast(self) -> AbstractContextManager[Any]:
        if self._dtype == torch.float32:
            return nullcontext()
        # Cached weights would have the gradients of the encoder's chunks summed in bfloat16.
        return torch.autocast(self.device.type, self._dtype, cache_enabled=False)

    def _load_network_inputs(self, sampled: Tensors, storage: Tensors) -> Tensors:
        observation = load_observation(sampled, storage)
        inputs = {"vector": self.network.vector(observation)}
        if self.network.encoder:
            inputs["pixels"] = pixels(observation)
        return inputs

    def _compute_targets(
        self, successors: Tensors, noise: Tensor, reward: Tensor, discount: Tensor
    ) -> Tensor:
        encoder, vector = self.network.encoder, successors["vector"]
        with torch.no_grad(), self._autocast():
            features = encoder(successors["pixels"]) if encoder else None
            action, log_prob = self.network.actor.sample(vector, features, noise)
            if self._target_encoder:
                features = self._target_encoder(successors["pixels"])
            value = self._target.forward(vector, features, action).amin(0)
            if self.settings.entropy_in_value:
                value -= self.temperature * log_prob
            return torch.addcmul(reward, discount, value)

    def _compute_values(
        self, minibatch: Tensors, trains_encoder: bool
    ) -> tuple[Tensor, Tensor | None]:
        """Each critic's values, and the encoder's features, detached, for the actor."""
        encoder = self.network.encoder
        with self._autocast():
            features = encoder(minibatch["pixels"]) if encoder else None
            detached = None if features is None else features.detach()
            values = self.critics.forward(
                minibatch["vector"], features if trains_encoder else detached, minibatch["action"]
            )
        return values, detached

    def _update_critics(
        self, minibatch: Tensors, phase: Phase, scalars: Scalars[Tensor]
    ) -> tuple[Tensor, Tensor | None]:
        """Returns the temporal-difference errors, (critics, batch), and the encoder's features."""
        values, features = self._values(minibatch, phase.trains_encoder)
        errors = values.detach() - minibatch["target"]
        # The mean squared error's gradient in closed form saves a small network 4% of an update.
        gradient = errors * (2 / errors.numel())
        self._critic_adam.minimise(values, (scalars.critic_scale, scalars.critic_offset), gradient)
        return errors, features

    def _compute_actor_loss(
        self, minibatch: Tensors, features: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """Also the policy's entropy, (1,), detached."""
        vector, noise = minibatch["vector"], minibatch["noise"]

        def compute_value(action: Tensor) -> Tensor:
            value = self._detached_critics.forward(vector, features, action).min(0).values
            if cost := self.settings.motion_cost:
                return value - cost * action[..., : self._motion_axes].square().sum(-1)
            return value

        with self._autocast():
            value, log_prob = self.network.actor.assess(vector, features, noise, compute_value)
        return (self.temperature * log_prob - value).mean(), -log_prob.detach().mean(0, True)

    def _update_actor(
        self, minibatch: Tensors, features: Tensor | None, scalars: Scalars[Tensor]
    ) -> Tensor:
        """Update the actor, the temperature and the averaged policy. Returns the actor's loss."""
        loss, entropy = self._actor_loss(minibatch, features)
        correction = scalars.actor_scale, scalars.actor_offset
        self._actor_adam.minimise(loss, correction)
        self._temperature_adam.apply_gradients([entropy - scalars.target_entropy], correction)
        self._average_actor.lerp_(self._actor_adam.weights, scalars.averaging_rate)
        if self._average_encoder is not None:
            encoder_weights = self._critic_adam.weights[-len(self._average_encoder) :]
            self._average_encoder.lerp_(encoder_weights, scalars.averaging_rate)
        return loss.detach()

    def state(self) -> Tensors:
        """Everything that changes, as live tensors; `restore` takes copies of them back."""
        state = {"targets": self._target_weights, "average.actor": self._average_actor}
        if self._average_encoder is not None:
            state["average.encoder"] = self._average_encoder
        adams = self._critic_adam, self._actor_adam, self._temperature_adam
        for name, adam in zip(("critics", "actor", "temperature"), adams, strict=True):
            state |= {name: adam.weights, f"{name}.mean": adam.mean, f"{name}.square": adam.square}
        return state

    def restore(self, state: Tensors, updates: int) -> None:
        for name, tensor in self.state().items():
            tensor.copy_(state[name])
        self.updates = updates
        self._generator.manual_seed(self._generator.initial_seed() + updates)

    def is_finite(self) -> bool:
        return all(tensor.isfinite().all() for tensor in self.state().values())


def _select_group(tensors: Tensors, prefix: str) -> Tensors:
    return {key.removeprefix(prefix): x for key, x in tensors.items() if key.startswith(prefix)}
