import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from peers.bags import BAG, load, save
from rosbags.rosbag2 import Reader

from maskgcrl.bags.reader import Bag, typestore
from maskgcrl.bags.writer import BagWriter
from maskgcrl.core.errors import UserError

SHARED = Path(__file__).parents[3] / "shared" / "bags"
ROWS = [row for row in load(BAG) if "/goal/" in row.topic or "/camera/" in row.topic]


def read(path):
    with closing(Bag(path)) as bag:
        return [(topic, log_ns) for topic, log_ns, _ in bag.messages(bag.types)], bag.notes


def listing(rows):
    return [(row.topic, row.log_ns) for row in rows]


def only_file(folder):
    (file,) = (path for path in folder.iterdir() if path.name != "metadata.yaml")
    return file


@pytest.mark.parametrize(
    ("storage", "compression"),
    [(storage, mode) for storage in ("MCAP", "SQLITE3") for mode in ("NONE", "FILE", "MESSAGE")]
    + [("MCAP", "STORAGE")],
)
def test_each_storage_reads_as_a_folder_as_a_file_and_without_metadata(
    tmp_path, storage, compression
):
    folder = save(tmp_path / "bag", ROWS, storage, compression).rename(tmp_path / "a b#?%ü")
    for path in (folder, only_file(folder), folder / "metadata.yaml"):
        assert read(path) == (listing(ROWS), [])
    (folder / "metadata.yaml").write_text("")
    assert read(folder) == (listing(ROWS), [])
    (folder / "metadata.yaml").unlink()
    assert read(folder) == (listing(ROWS), [])


def test_the_parts_of_a_split_bag_come_in_the_order_of_their_numbers(tmp_path):
    (tmp_path / "split").mkdir()
    for part in range(12):
        file = only_file(save(tmp_path / f"{part}", ROWS[5 * part : 5 * part + 5]))
        file.rename(tmp_path / "split" / f"run_2_{part}.mcap")
    assert read(tmp_path / "split") == (listing(ROWS[:60]), [])


@pytest.mark.parametrize(
    ("storage", "compression"), [("MCAP", "NONE"), ("SQLITE3", "NONE"), ("MCAP", "FILE")]
)
def test_a_bag_cut_anywhere_gives_its_beginning_and_says_so(tmp_path, storage, compression):
    file = only_file(save(tmp_path / "bag", ROWS, storage, compression))
    size, lengths = file.stat().st_size, []
    for length in sorted([3, *np.random.default_rng(0).integers(16, size, 8), size - 1])[::-1]:
        os.truncate(file, length if length > 3 or file.suffix == ".mcap" else 16)
        messages, notes = read(file)
        assert messages == listing(ROWS[: len(messages)])
        assert notes or len(messages) == len(ROWS)
        lengths.append(len(messages))
    assert lengths[0] > 0.5 * len(ROWS) > lengths[-1]


def test_a_damaged_chunk_costs_only_its_own_messages(tmp_path):
    writer = BagWriter(tmp_path / "bag")
    writer.declare("/text", "std_msgs/msg/String")
    for number in range(3):
        text = typestore().types["std_msgs/msg/String"](f"word{number}")
        writer.write("/text", number, bytes(typestore().serialize_cdr(text, text.__msgtype__)))
        writer.flush()
    writer.close()
    file = only_file(tmp_path / "bag")
    file.write_bytes(file.read_bytes().replace(b"word1", b"ward1"))
    messages, notes = read(file)
    assert messages == [("/text", 0), ("/text", 2)]
    assert "Only 2 of the 3 messages on /text are readable." in notes


def test_what_a_killed_recorder_left_in_the_write_ahead_log_is_read(tmp_path):
    file = only_file(save(tmp_path / "bag", ROWS[:50], "SQLITE3"))
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute(
            "INSERT INTO messages SELECT id + 50, topic_id, timestamp, data FROM messages"
        )
        killed = shutil.copytree(file.parent, tmp_path / "killed")
    before = {path: path.read_bytes() for path in killed.iterdir()}
    assert read(killed)[0] == listing(ROWS[:50]) * 2
    assert before == {path: path.read_bytes() for path in killed.iterdir()}


def test_a_killed_writer_leaves_all_that_it_flushed(tmp_path):
    code = """
import os, sys
from pathlib import Path
from maskgcrl.bags.writer import BagWriter
writer = BagWriter(Path(sys.argv[1]))
writer.declare("/text", "std_msgs/msg/String")
for number in range(25):
    writer.write("/text", number, bytes([0, 1, 0, 0, 1, 0, 0, 0, 0]))
    if number == 19:
        writer.flush()
os.kill(os.getpid(), 9)
"""
    subprocess.run([sys.executable, "-c", code, tmp_path / "bag"])
    messages, (note,) = read(tmp_path / "bag")
    assert messages == [("/text", number) for number in range(20)]
    assert "cut off" in note


def test_a_recording_is_a_standard_bag():
    with Reader(BAG) as reader:
        assert reader.message_count == len(list(reader.messages())) == len(read(BAG)[0])
        for connection in reader.connections:
            definition = typestore().generate_msgdef(connection.msgtype, ros_version=2)[0]
            assert connection.msgdef.data == definition


@pytest.mark.skipif(not SHARED.is_dir(), reason="Needs the test bags of the rosbag2 project.")
@pytest.mark.parametrize("name", ["talker-humble", "talker-mcap", "talker-sqlite3", "split-mcap"])
def test_rosbag2s_own_bags_give_every_message(name):
    messages, notes = read(SHARED / name)
    assert (len(messages), notes) == (6074 if name == "split-mcap" else 20, [])


def test_files_and_messages_that_the_metadata_promises_are_missed(tmp_path):
    folder = save(tmp_path / "bag", ROWS)
    metadata = (folder / "metadata.yaml").read_text()
    only_file(save(tmp_path / "less", ROWS[:100])).replace(folder / "bag.mcap")
    (folder / "metadata.yaml").write_text(
        metadata.replace("- bag.mcap", "- bag.mcap\n  - bag_1.mcap")
    )
    assert read(folder)[1] == [
        "Files that metadata.yaml lists are missing: bag_1.mcap.",
        f"Its files hold 100 of the {len(ROWS)} messages in metadata.yaml.",
    ]


@pytest.mark.parametrize(
    ("files", "name", "text"),
    [
        ({}, "none", "There is no bag"),
        ({}, ".", "holds no .mcap or .db3"),
        ({"a.mcap": b"", "b_0.mcap": b""}, ".", "several bags: a, b"),
        ({"old.bag": b"#ROSBAG V2.0"}, "old.bag", "ROS 1"),
        ({"a.mcap": b"hello"}, ".", "neither an MCAP file nor"),
    ],
)
def test_what_is_no_bag_is_named(tmp_path, files, name, text):
    for file, content in files.items():
        (tmp_path / file).write_bytes(content)
    with pytest.raises(UserError, match=text):
        Bag(tmp_path / name)
