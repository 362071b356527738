"""The libraries that learning and the simulator need."""

from maskgcrl.doctor.findings import DoctorSettings, Finding, Findings


def check_torch(_: DoctorSettings) -> Findings:
    import torch

    from maskgcrl.learning.compute import choose_device, choose_dtype
    from maskgcrl.learning.settings import SacSettings

    yield Finding("ok", f"torch {torch.__version__}")
    usual = SacSettings.parse({})
    device = choose_device(usual, sees_pixels=True)
    # A torch that was built for other GPUs finds this one, and fails at its first kernel.
    torch.ones(2, 2, device=device).sum().item()
    if device.type == "cuda":
        yield Finding("ok", f"GPU: {torch.cuda.get_device_name(device)}")
    else:
        mend = "check `nvidia-smi`" if torch.version.cuda else "install a CUDA build of torch"
        yield Finding("note", f"No GPU, which only agents that see pixels use. For one, {mend}.")
    if choose_dtype(usual, device, width=0, sees_pixels=True) == torch.bfloat16:
        yield Finding("ok", f"bfloat16 is native on the {device.type} device.")
    else:
        yield Finding("note", "No native bfloat16. Leave precision at auto, which takes float32.")


def check_mujoco(_: DoctorSettings) -> Findings:
    import mujoco

    from maskgcrl.evaluation.environments import make

    environment = make()
    environment.reset(seed=0)
    environment.step(environment.action_space.sample())
    yield Finding("ok", f"MuJoCo {mujoco.__version__} builds and steps the default scene.")
