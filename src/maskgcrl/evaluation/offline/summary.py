"""A replay's figures for each episode, and in total."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from maskgcrl.bags.frames import Episode
from maskgcrl.core.arrays import Floats
from maskgcrl.evaluation.offline.table import Table

_DELAYS: dict[str, Callable[..., Any]] = {
    "median": np.median,
    "p95": partial(np.percentile, q=95),
    "max": np.max,
}


def _known(statistic: Callable[..., Any], values: Floats) -> float | None:
    values = values[~np.isnan(values)]
    return float(statistic(values)) if len(values) else None


def summarise(
    table: Table, episodes: Sequence[Episode], policies: Sequence[str], prompt: str
) -> dict[str, Any]:
    """`prompt`, unless empty, took the place of the recorded targets."""
    parts: list[dict[str, Any]] = []
    for episode, rows in zip(episodes, table.episode_rows(), strict=True):
        # No action has led to an episode's first step, so it earns nothing.
        earning = np.flatnonzero(table["step"][rows])[1:]
        counted = earning if len(earning) else slice(None)
        end = episode.end or {}
        # A behaviour says itself how it went, which no open loop can judge again.
        judged = "result" in end and not prompt
        reached = end["success"] if judged else table["success"][rows][counted].any()
        parts.append(
            {
                "episode": len(parts),
                "target": prompt or episode.target,
                "success": bool(reached),
                "return": float(table["reward"][rows][earning].sum()),
                "recorded_ending": end.get("result") or end.get("event"),
                "recorded_success": end.get("success"),
                "recorded_return": end.get("total_reward"),
                **_figures(table, rows, policies),
            }
        )
    total = _figures(table, slice(None), policies)
    total["seconds"] = sum(part["seconds"] for part in parts)
    total["success_rate"] = float(np.mean([part["success"] for part in parts]))
    total["mean_return"] = float(np.mean([part["return"] for part in parts]))
    return total | {"episodes": parts}


def _figures(table: Table, rows: slice, policies: Sequence[str]) -> dict[str, Any]:
    stamps_ns, reward = table.stamps_ns[rows], table["reward"][rows]
    steps = table["step"][rows] > 0
    within = np.diff(table["episode"][rows][steps]) == 0
    figures = {
        "frames": len(reward),
        "steps": int(steps.sum()),
        "seconds": int(stamps_ns[-1] - stamps_ns[0]) / 1e9,
        "detection_rate": float(np.mean(table["mask_area"][rows] > 0)),
        "mask_iou": _known(np.mean, table["mask_iou"][rows]),
        "mean_reward": _known(np.mean, reward),
        "reward_error_max": _known(np.max, np.abs(reward - table["recorded_reward"][rows])),
        "gaps": int(table["gap"][rows].sum()),
        "longest_step_s": _known(np.max, np.diff(stamps_ns[steps])[within] / 1e9),
    }
    for answer in ("mask", "command"):
        delays_s = table[f"{answer}_delay_s"][rows]
        figures |= {f"{answer}_delay_{key}_s": _known(f, delays_s) for key, f in _DELAYS.items()}
    return figures | {
        "policies": [
            {"policy": name, **_comparison(table, rows, f"policy{number}")}
            for number, name in enumerate(policies, 1)
        ]
    }


def _comparison(table: Table, rows: slice, whose: str) -> dict[str, Any]:
    asked, recorded = table.actions(whose)[rows], table.actions("recorded")[rows]
    errors = np.abs(asked - recorded)
    lengths = np.linalg.norm(asked, axis=1) * np.linalg.norm(recorded, axis=1)
    moving = lengths > 0
    return {
        "compared_steps": int(np.isfinite(errors[:, 0]).sum()),
        "action_error_mean": _known(np.mean, errors),
        "action_error_max": _known(np.max, errors),
        "action_cosine": _known(np.mean, (asked * recorded).sum(axis=1)[moving] / lengths[moving]),
        "mean_value": _known(np.mean, table[f"{whose}_value"][rows]),
    }
