"""What a run's critics think a state is worth. A policy file has none: its checkpoint does."""

from pathlib import Path

import torch

from maskgcrl.core import stored
from maskgcrl.core.arrays import Observation
from maskgcrl.core.runs import CHECKPOINT_FILE
from maskgcrl.learning.encoders import pixels
from maskgcrl.learning.networks import Critics
from maskgcrl.learning.plan import Plan
from maskgcrl.learning.policy import Policy
from maskgcrl.learning.sac import Sac

_PPO_CRITIC = "mlp_extractor.critic."


class Critic:
    def __init__(self, run_folder: Path) -> None:
        header, arrays = stored.read(path := run_folder / CHECKPOINT_FILE, "checkpoint")
        plan = Plan.parse(header["plan"], path)
        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        self._takes_action = not plan.ppo
        if plan.ppo:
            policy = Policy.load(run_folder)
            self._network = policy.network
            self._critics: torch.nn.Module = Critics(
                policy.layouts, self._network.feature_size, 0, plan.network, 1
            )
            names = self._critics.state_dict()
            self._critics.load_state_dict({name: tensors[_PPO_CRITIC + name] for name in names})
        else:
            sac = Sac(
                Policy(plan.task, plan.network), plan.sac.model_copy(update={"device": "cpu"})
            )
            sac.restore(tensors, header["updates"])
            self._network, self._critics = sac.network, sac.critics

    def __call__(self, observation: Observation) -> list[float]:
        """The discounted return that the lowest critic expects from here on, for each row."""
        network = self._network
        with torch.inference_mode():
            tensors = {key: torch.from_numpy(value) for key, value in observation.items()}
            vector = network.vector(tensors)
            features = network.encoder(pixels(tensors)) if network.encoder else None
            action = network.actor.forward(vector, features)[0].tanh()
            action = action if self._takes_action else action[:, :0]
            return list(self._critics.forward(vector, features, action).amin(0).tolist())


def critic_of(policy: Path) -> Critic | None:
    """None unless this is a run folder, or the policy file in one, with its checkpoint."""
    if stored.located_policy(policy) == stored.SERVO:
        return None
    path = stored.policy_path(policy)
    has_one = path.name == stored.POLICY_FILE and (path.parent / CHECKPOINT_FILE).is_file()
    return Critic(path.parent) if has_one else None
