"""Stable-Baselines3's PPO around a policy's own network, so that it saves the same policy file."""

from typing import Any

import torch
from gymnasium import spaces
from stable_baselines3 import PPO
from stable_baselines3.common.policies import MultiInputActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor, nn

from maskgcrl.learning.compute import choose_device
from maskgcrl.learning.encoders import pixels
from maskgcrl.learning.networks import Critics, Tensors
from maskgcrl.learning.plan import Plan
from maskgcrl.learning.policy import AnyPolicy


class _Senses(BaseFeaturesExtractor):
    """The observation's vector, followed by the features of its pixels."""

    def __init__(self, space: spaces.Dict, policy: AnyPolicy) -> None:
        super().__init__(space, 1)
        self.encoder, self._vector = policy.network.encoder, policy.network.vector

    def forward(self, observation: Tensors) -> Tensor:
        seen = [self.encoder(pixels(observation))] if self.encoder else []
        return torch.cat([self._vector(observation), *seen], dim=1)


class _Heads(nn.Module):
    """The policy's actor, and one critic that takes no action: a state's value."""

    def __init__(self, policy: AnyPolicy) -> None:
        super().__init__()
        self._features, self.actor = policy.network.feature_size, policy.network.actor
        self.critic = Critics(policy.layouts, self._features, 0, policy.shape, 1)
        self.latent_dim_pi, self.latent_dim_vf = policy.actions, 1

    def _parts(self, senses: Tensor) -> tuple[Tensor, Tensor | None]:
        end = senses.shape[1] - self._features
        return senses[:, :end], senses[:, end:] if self._features else None

    def forward_actor(self, senses: Tensor) -> Tensor:
        return self.actor.forward(*self._parts(senses))[0]

    def forward_critic(self, senses: Tensor) -> Tensor:
        return self.critic.forward(*self._parts(senses), senses[:, :0]).T

    def forward(self, senses: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(senses), self.forward_critic(senses)


class _MultiInputPolicy(MultiInputActorCriticPolicy):
    def __init__(self, *spaces_and_rate: Any, policy: AnyPolicy, **options: Any) -> None:
        self._policy = policy
        options |= {"ortho_init": False, "normalize_images": False}
        options["features_extractor_class"] = _Senses
        options["features_extractor_kwargs"] = {"policy": policy}
        super().__init__(*spaces_and_rate, **options)

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = _Heads(self._policy)  # type: ignore[assignment]

    def _build(self, lr_schedule: Any) -> None:
        super()._build(lr_schedule)
        self.action_net = self.value_net = nn.Identity()  # type: ignore[assignment]


def make_ppo(plan: Plan, policy: AnyPolicy, env: VecEnv) -> PPO:
    """It trains `policy.network` in place. `env` must take actions before their tanh."""
    shared, own = plan.sac, plan.ppo
    assert own
    policy.network.requires_grad_()
    return PPO(
        _MultiInputPolicy,
        env,
        learning_rate=lambda left: shared.learning_rate * max(left, 0),
        clip_range=lambda left: own.clip * max(left, 0),
        n_steps=own.rollout,
        batch_size=shared.batch,
        n_epochs=own.epochs,
        gamma=shared.discount,
        ent_coef=own.entropy_bonus,
        policy_kwargs={"policy": policy},
        seed=plan.task.settings.seed,
        device=choose_device(shared, "image" in policy.layouts),
    )


def state_of(model: PPO) -> Tensors:
    """The networks and Adam's averages, as `restore` takes them."""
    state = dict(model.policy.named_parameters())
    for index, averages in model.policy.optimizer.state_dict()["state"].items():
        state |= {f"adam/{index}/{name}": tensor for name, tensor in averages.items()}
    return {name: tensor.detach() for name, tensor in state.items()}


def restore(model: PPO, state: Tensors) -> None:
    for name, parameter in model.policy.named_parameters():
        parameter.data.copy_(state[name])
    adam = model.policy.optimizer.state_dict()
    for key, tensor in state.items():
        if key.startswith("adam/"):
            _, index, name = key.split("/")
            adam["state"].setdefault(int(index), {})[name] = tensor
    model.policy.optimizer.load_state_dict(adam)
