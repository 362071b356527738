import csv
import json
import shutil
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from peers.bags import BAG, POLICY, load, save, sensors_only
from peers.props import write_policy

from maskgcrl.bags.reader import typestore
from maskgcrl.cli.main import main
from maskgcrl.evaluation.offline.run import replay_bag
from maskgcrl.perception.footage import read_video

IMAGES, INFO = "/camera/image_raw", "/camera/camera_info"
JOINTS, COMMANDS = "/joint_states", "/joint_velocity_command"
PLAIN = sensors_only()
FRAMES = sum(row.topic == IMAGES for row in PLAIN)


def replayed(path, **given):
    """The report, and each frame's reward and action."""
    report, table = replay_bag(path, {"prompt": "red apple"} | given, [str(POLICY)])
    return report, np.column_stack([table["reward"], table.actions("policy1")])


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return replayed(save(tmp_path_factory.mktemp("clean") / "bag", PLAIN))


def test_a_deployment_gives_back_its_actions_and_rewards_where_there_is_no_ros():
    code = "import sys; sys.modules['rclpy'] = None; from maskgcrl.cli.main import main; main()"
    command = [sys.executable, "-c", code, "replay", BAG, "--policy", POLICY, "--json"]
    result = subprocess.run(command, capture_output=True, text=True)
    report, rows = json.loads(result.stdout), load(BAG)
    assert (report["notes"], report["detector"]) == ([], "recorded")
    assert report["reward_error_max"] < 1e-5
    commands = {row.stamp_ns: row.message.velocity for row in rows if row.topic.endswith(COMMANDS)}
    # An episode's last frame had no command.
    ends = np.cumsum([episode["steps"] for episode in report["episodes"]]) - 1
    np.testing.assert_allclose(
        np.delete(report["actions"], ends, 0), [*commands.values()], atol=1e-5
    )
    assert [episode["target"] for episode in report["episodes"]] == ["red apple", "green block"]
    for episode in report["episodes"]:
        assert episode["success"] == episode["recorded_success"]
        assert episode["return"] == pytest.approx(episode["recorded_return"])


def test_a_bag_whose_header_has_no_search_setting_replays_without_a_search():
    _, table = replay_bag(BAG, {"prompt": "purple"}, [str(POLICY)])
    has_no_mask = table["mask_area"] == 0
    assert has_no_mask.sum() > 30
    assert not np.nan_to_num(table.actions("policy1")[has_no_mask]).any()


def test_masks_made_anew_are_compared_with_the_recorded_ones():
    same, wrong = (
        replay_bag(BAG, given)[0] for given in ({"detector": "color"}, {"prompt": "cyan"})
    )
    assert (same["mask_iou"], same["reward_error_max"], same["detection_rate"]) == (1, 0, 1)
    assert wrong["mask_iou"] < 0.05 < wrong["reward_error_max"]
    assert 0.7 < replay_bag(BAG, {"detector": "truth"})[0]["mask_iou"] < 1
    sparse = replay_bag(BAG, {"reward": "sparse"})[0]
    assert [episode["return"] for episode in sparse["episodes"]] == [5, 5]


def test_a_report_compares_policies_in_tables_plots_and_a_video(tmp_path, capsys):
    rows = [
        row.changed(data=row.message.data.replace("red apple", "=red $apple"))
        if "events" in row.topic
        else row
        for row in load(BAG)
    ]
    other = write_policy(tmp_path / "$a$.safetensors", task="franka-reach", agent="rgb-mask")
    out = tmp_path / "new" / "report"
    words = ["replay", save(tmp_path / "bag", rows), "--policy", POLICY, other, "--out", out]
    assert main(list(map(str, words))) == 0
    assert "Episodes: 2, 100% successful" in capsys.readouterr().out
    report = json.loads((out / "report.json").read_text())
    first, second = report["policies"]
    assert first["action_error_max"] < 1e-5 < 0.1 < second["action_error_mean"]
    assert second["mean_value"] is None
    with (out / "frames.csv").open() as file:
        frames = list(csv.DictReader(file))
    values = [float(row["policy1_value"]) for row in frames if row["episode"] == "0"]
    assert values[0] < -5 < 0 < values[-1]
    assert len(frames) == report["frames"] == len(list(read_video(out / "overlay.mp4")))
    assert "'=red $apple" in (out / "episodes.csv").read_text()
    assert all(cv2.imread(str(out / name)).std() > 5 for name in ("overview.png", "actions.png"))
    assert main(list(map(str, words))) == 1
    assert "never overwritten" in capsys.readouterr().err


def test_a_bag_of_sensors_alone_gives_the_recorded_actions(clean):
    report, _ = clean
    assert (report["frames"], report["notes"]) == (FRAMES, [])
    assert report["policies"][0]["compared_steps"] == FRAMES
    recorded = [row.message.velocity for row in PLAIN if row.topic == COMMANDS]
    np.testing.assert_allclose(clean[1][:-1, 1:], recorded, atol=1e-5)


def each(topic, change):
    """A variant in which `change` makes one row or several of each on the topic."""
    made = (change(row) if row.topic == topic else row for row in PLAIN)
    return [row for rows in made for row in (rows if isinstance(rows, list) else [rows])]


def as_png(row):
    data = cv2.imencode(".png", row.pixels[..., ::-1])[1].ravel()
    kind = typestore().types["sensor_msgs/msg/CompressedImage"]
    message = kind(row.message.header, "rgb8; png compressed bgr8", data)
    return replace(row, topic=f"{IMAGES}/compressed", message=message)


def larger(row):
    return row.with_pixels(row.pixels.repeat(2, 0).repeat(2, 1))


def with_twists(row):
    """A teleoperation's own topics."""
    types = typestore().types
    still = types["geometry_msgs/msg/Vector3"](0.0, 0.0, 0.0)
    twist = types["geometry_msgs/msg/Twist"](still, still)
    return [row, *(replace(row, topic=name, message=twist) for name in ("/ee_twist", "/mouse"))]


def shuffled_joints(row):
    joints = row.message
    columns = {
        key: np.append(getattr(joints, key), 0.04)[::-1].copy() for key in ("position", "velocity")
    }
    return row.changed(name=[*joints.name, "finger"][::-1], **columns)


def renamed(**names):
    return [replace(row, topic=names.get(row.topic.split("/")[-1], row.topic)) for row in PLAIN]


def jumbled():
    order = np.argsort(np.arange(len(PLAIN)) + np.random.default_rng(0).uniform(0, 60, len(PLAIN)))
    return [replace(PLAIN[i], log_ns=row.log_ns) for i, row in zip(order, PLAIN, strict=True)]


def twice():
    return [
        row
        for a, b in zip(PLAIN, PLAIN, strict=True)
        for row in (a, replace(b, topic=f"/b{b.topic}"))
    ]


VARIANTS = {
    "bgr8, padded": lambda: each(IMAGES, lambda r: r.with_pixels(r.pixels[..., ::-1], "bgr8", 5)),
    "rgba8": lambda: each(IMAGES, lambda r: r.with_pixels(r.pixels[..., [0, 1, 2, 0]], "rgba8")),
    "png": lambda: each(IMAGES, as_png),
    "raw and png": lambda: each(IMAGES, lambda row: [row, as_png(row)]),
    "joints reordered, with extras": lambda: each(JOINTS, shuffled_joints),
    "a gripper's own messages": lambda: each(
        JOINTS, lambda row: [row.changed(name=["finger"], position=np.ones(1)), row]
    ),
    "faster joints": lambda: each(JOINTS, lambda row: [row, row.restamped(row.stamp_ns + 10**7)]),
    "later commands": lambda: each(COMMANDS, lambda row: row.restamped(row.stamp_ns + 10**7)),
    "a namespace": lambda: [replace(row, topic=f"/lab/arm{row.topic}") for row in PLAIN],
    "other names": lambda: renamed(image_raw="/rgb", camera_info="/info", joint_states="/state"),
    "zero stamps": lambda: [row.restamped(0) for row in PLAIN],
    "zero stamps on images": lambda: each(IMAGES, lambda row: row.restamped(0)),
    "out of order": jumbled,
    "no calibration": lambda: each(INFO, lambda row: row.changed(k=np.zeros(9))),
    "no camera_info": lambda: each(INFO, lambda _: []),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_other_peoples_bags_give_the_same_result(tmp_path, clean, variant):
    report, figures = replayed(save(tmp_path / "bag", VARIANTS[variant](), "SQLITE3"))
    np.testing.assert_array_equal(figures, clean[1])
    assert bool(report["notes"]) == variant.startswith(("zero", "no "))


def test_a_larger_faster_camera_is_cut_down_to_the_policys_view_and_period(tmp_path, clean):
    rows = each(
        IMAGES, lambda row: [larger(row), larger(row).restamped(row.stamp_ns + 2 * 10**7 - 1)]
    )
    report, figures = replayed(
        save(tmp_path / "bag", [r for r in rows if r.topic != INFO]), bag_fovy=65
    )
    assert (report["frames"], report["steps"]) == (2 * FRAMES, FRAMES)
    np.testing.assert_array_equal(figures[::2, 1:], clean[1][:, 1:])


def test_slow_joints_are_interpolated_and_a_hole_in_the_images_is_a_gap(tmp_path, clean):
    slow = [row for row in PLAIN if row.topic == JOINTS][1:-1:2]
    rows = [row for row in PLAIN if not any(row is dropped for dropped in slow)]
    np.testing.assert_allclose(
        replayed(save(tmp_path / "slow", rows))[1][:, 1:], clean[1][:, 1:], atol=0.15
    )
    report = replayed(save(tmp_path / "hole", PLAIN[:40] + PLAIN[60:]))[0]
    assert (report["gaps"], report["longest_step_s"]) == (1, pytest.approx(0.24))


def test_one_of_two_robots_is_chosen_by_its_namespace(tmp_path, clean):
    figures = replayed(save(tmp_path / "bag", twice()), bag_namespace="b")[1]
    np.testing.assert_array_equal(figures, clean[1])


def test_what_is_left_out_is_told(tmp_path):
    later = [row.restamped(row.stamp_ns + 10**11 * turn) for turn in (1, 2, 3, 0) for row in PLAIN]
    later[6] = later[6].changed(step=1)
    report = replayed(save(tmp_path / "bag", later))[0]
    assert report["frames"] == 3 * FRAMES - 1
    assert f"{FRAMES} messages on {IMAGES} are left out" in " ".join(report["notes"])
    assert "1 images are left out. An image of 160×90" in " ".join(report["notes"])


WITH_POLICY = ["--prompt", "red apple", "--policy", POLICY]
MISTAKES = [
    (twice, WITH_POLICY, f"bag_images among the topics /b{IMAGES}, {IMAGES}"),
    (lambda: PLAIN, [], "holds no prompt"),
    (lambda: PLAIN, ["--prompt", "thing"], "needs a colour"),
    (lambda: PLAIN, ["--detector", "recorded"], "holds no masks"),
    (lambda: PLAIN, [*WITH_POLICY, "--success", "truth"], "no truth/target"),
    (lambda: PLAIN, [*WITH_POLICY, "--bag-joints", "/q"], f"Choose among {JOINTS}, {COMMANDS}"),
    (lambda: PLAIN, ["--prompt", "red", "--policy", "ur10e-reach"], "has values for panda_joint1"),
    (lambda: load(BAG), ["--policy", "ur10e-pick"], "not the policy's"),
    (lambda: each(IMAGES, lambda _: []), [], f"No images or masks are under /. It holds {INFO}"),
    (lambda: each(JOINTS, lambda _: []), WITH_POLICY, "holds no joint states"),
    (
        lambda: each(JOINTS, lambda r: r.restamped(r.stamp_ns + 10**12)),
        WITH_POLICY,
        "no joint state near",
    ),
    (lambda: each(IMAGES, lambda r: r.changed(encoding="32FC1")), WITH_POLICY, "encoding '32FC1'"),
    (lambda: [larger(row) for row in PLAIN if row.topic == IMAGES], WITH_POLICY, "bag_fovy"),
]


@pytest.mark.parametrize(("rows", "flags", "text"), MISTAKES, ids=[text for *_, text in MISTAKES])
def test_a_bag_that_will_not_do_names_the_cause_and_leaves_nothing(
    tmp_path, capsys, rows, flags, text
):
    words = ["replay", save(tmp_path / "bag", rows()), *flags, "--out", tmp_path / "out"]
    assert main(list(map(str, words))) == 1
    assert text in capsys.readouterr().err
    shutil.rmtree(tmp_path / "bag")
    assert not list(tmp_path.iterdir())


def test_a_twist_is_never_taken_for_an_arms_command(tmp_path):
    rows = [row for row in each(JOINTS, with_twists) if row.topic != COMMANDS]
    report, _ = replayed(save(tmp_path / "bag", rows))
    assert "command" not in report["topics"] and "own motion" in report["notes"][0]


def test_a_new_prompt_is_not_judged_by_the_recorded_targets_place():
    report = replay_bag(BAG, {"prompt": "blue sticker"})[0]
    assert (report["success_by"], report["success_rate"]) == ("estimated", 0)
    assert {episode["target"] for episode in report["episodes"]} == {"blue sticker"}
