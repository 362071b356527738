from copy import deepcopy

import torch

from maskgcrl.learning.flat import FlatAdam, compute_bias_correction


def test_it_takes_the_steps_of_torchs_adam_with_clipping():
    torch.manual_seed(0)
    ours = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.Tanh(), torch.nn.Linear(8, 1))
    theirs, inputs = deepcopy(ours), torch.randn(30, 16, 4)
    flat = FlatAdam(ours.parameters(), 0.01, gradient_norm=0.5, weight_limit=0.4)
    adam = torch.optim.Adam(theirs.parameters(), 0.01)
    for step, x in enumerate(inputs, start=1):
        flat.minimise((ours(x) - 1).square().mean(), torch.tensor(compute_bias_correction(step)))
        adam.zero_grad()
        (theirs(x) - 1).square().mean().backward()
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), 0.5)
        adam.step()
        for parameter in theirs.parameters():
            parameter.data.clamp_(-0.4, 0.4)
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), atol=1e-5, rtol=0)
