"""The settings of the networks, of SAC and of PPO. The defaults are the mask agent's."""

from typing import Literal

from pydantic import Field

from maskgcrl.core.schema import Record


class NetworkSettings(Record):
    """The networks' shape, which a policy file fixes."""

    width: int = Field(64, ge=8, le=4096)
    """The width of the two hidden layers of the actor and of each critic."""
    norm_gain: bool = False
    """Whether the hidden layers' LayerNorm has a gain and a bias to learn."""
    encoder: Literal["small", "paper", "nature"] = "small"
    """The convolutions of an agent that sees pixels."""
    latent: int = Field(16, ge=1, le=1024)
    """How many numbers the pixels are reduced to."""
    input_gain: float = Field(6.0, gt=0, le=100)
    """Scales the mask's geometry, so that it weighs more than the joints from the start."""


class SacSettings(Record):
    """How SAC learns."""

    steps: int = Field(30_000, ge=1, le=10**9)
    """How many steps to learn from, over all robots, a resumed run's included."""
    envs: int = Field(8, ge=1, le=1024)
    """How many simulated robots act side by side. A graph has one."""
    warmup: int = Field(300, ge=0)
    """How many steps are random, before learning begins."""
    lost_steps: int = Field(3, ge=0)
    """While learning, an episode ends after this many steps without a mask; 0 for never."""
    updates_per_step: float = Field(0.25, gt=0, le=64)
    """Updates of the critics for each step. One robot alone defaults to 1."""
    batch: int = Field(128, ge=2, le=65_536)
    """Transitions in each update."""
    replay: int = Field(300_000, ge=1000)
    """The most steps that replay holds."""
    learning_rate: float = Field(3e-3, gt=0, le=1)
    """Adam's step size."""
    temperature_rate: float = Field(1e-3, ge=0, le=1)
    """Adam's step size for the temperature's logarithm."""
    discount: float = Field(0.92, gt=0, lt=1)
    """The discount γ."""
    return_steps: int = Field(3, ge=1, le=20)
    """How many real rewards a target sums before it trusts the critics."""
    critics: int = Field(2, ge=1, le=20)
    """How many critics there are; targets take their minimum."""
    level_start: bool = True
    """Whether critics start flat, at the value of the warm-up's mean reward, or at random."""
    target_rate: float = Field(0.1, gt=0, le=1)
    """How far the target critics move towards the critics in each update, τ."""
    target_encoder: bool = False
    """Whether the target critics have slow convolutions of their own."""
    actor_every: int = Field(2, ge=1, le=100)
    """The actor, the temperature and the targets learn once in this many updates."""
    temperature: float = Field(0.05, gt=0, le=100)
    """The entropy bonus's weight at the start."""
    entropy: float = Field(0.25, le=0.69)
    """The entropy to aim at first, for each action axis."""
    entropy_drop: float = Field(0.75, ge=0, le=5)
    """How far that aim falls: wide exploration first, then brisk motion."""
    cooling_updates: int = Field(6000, ge=1)
    """The updates over which the entropy's aim falls."""
    entropy_in_value: bool = False
    """Whether values count future entropy, which draws a robot to where it sees nothing."""
    motion_cost: float = Field(0.0, ge=0)
    """The weight of the squared velocities in the actor's loss, which stills needless motion."""
    noise_memory: float = Field(0.7, ge=0, lt=1)
    """The correlation of the exploration noise from one step to the next."""
    averaging: float = Field(0.995, ge=0, lt=1)
    """The saved policy is a moving average of the actor, which keeps this share at each update."""
    gradient_norm: float = Field(0.0, ge=0)
    """Gradients are scaled down to this norm; 0 for never."""
    weight_limit: float = Field(0.0, ge=0)
    """Every parameter is clipped to ± this after each update; 0 for never."""
    shift: int = Field(0, ge=0, le=32)
    """Images in replay are moved at random by up to this many pixels."""
    asynchronous: bool = False
    """Whether updates run in a process of their own, beside the robot. Real time always does."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where updates run. Auto takes a GPU only for agents that see pixels."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """Auto takes bfloat16 for large networks on processors that compute it natively."""
    compilation: Literal["auto", "always", "never"] = "auto"
    """Whether updates use torch.compile. Auto does for long runs from pixels on a GPU."""
    threads: int = Field(1, ge=0, le=1024)
    """Processor threads for updates; 0 for one a core."""
    checkpoint_seconds: float = Field(60.0, gt=0)
    """The time between checkpoints."""


PPO_SHARES = (
    *("steps", "envs", "lost_steps", "batch", "learning_rate", "discount"),
    *("device", "threads", "checkpoint_seconds"),
)
"""The settings of SAC that PPO has too."""


class PpoSettings(Record):
    """How the ppo agent learns."""

    rollout: int = Field(2048, ge=2, le=10**6)
    """The steps of each robot between two rounds of updates."""
    epochs: int = Field(10, ge=1, le=100)
    """How often a round goes through its steps."""
    clip: float = Field(0.1, gt=0, le=1)
    """The clip range at the start. It falls linearly to 0, as the learning rate does."""
    entropy_bonus: float = Field(0.01, ge=0, le=1)
    """The entropy's weight in the loss."""
