import gymnasium
import numpy as np
import pytest
from peers.models import needs_owl_vit

from maskgcrl.core.errors import UserError
from maskgcrl.core.settings import TaskSettings

pytest.importorskip("transformers")
from maskgcrl.perception.text import embed

MODEL = TaskSettings().clip_model


@needs_owl_vit
def test_the_real_model_puts_like_things_together_and_fills_the_clip_goal():
    apple, pear, hammer = embed(MODEL, ("an apple", "a pear", "a hammer"))
    assert apple @ pear > apple @ hammer
    env = gymnasium.make("maskgcrl/FrankaReach-v0", goal="clip", targets="apple")
    goal = env.reset()[0]["state"][-512:]
    np.testing.assert_allclose(goal, embed(MODEL, ("a photo of a red apple",))[0], atol=1e-5)


def test_a_folder_without_a_model_says_how_to_supply_one(tmp_path):
    with pytest.raises(UserError, match="give its path as clip_model"):
        embed(str(tmp_path), ("an apple",))
