"""Plays a bag in the place of the camera and the driver, one frame for each answer."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import groupby, islice
from typing import Any

import numpy as np
from rcl_interfaces.srv import SetParametersAtomically
from std_msgs.msg import String

from maskgcrl.bags.frames import Frame
from maskgcrl.bags.reader import Bag
from maskgcrl.bags.settings import BagSettings
from maskgcrl.core.driver import DriverState
from maskgcrl.core.errors import UserError
from maskgcrl.core.progress import Progress
from maskgcrl.core.task import policy_task
from maskgcrl.evaluation.offline.masking import SOURCES
from maskgcrl.evaluation.offline.recording import Recording
from maskgcrl.perception.prompts import normal_prompt
from maskgcrl.ros import messages, topics
from maskgcrl.ros.bag_show import MASKS, frame_messages
from maskgcrl.ros.frames import FramePublisher
from maskgcrl.ros.node import GraphNode, run_node
from maskgcrl.ros.repeats import answer_wait_s
from maskgcrl.ros.settings import PlayerSettings

_LONGEST_PAUSE_S = 1.0
_Messages = list[tuple[topics.Topic, Any]]


class BagPlayer(GraphNode[PlayerSettings]):
    NAME, SETTINGS = "bag_player", PlayerSettings
    SENDS_IMAGES = True

    def start(self) -> None:
        self._source, self._frames = SOURCES[self.settings.masks], FramePublisher(self, "")
        outputs = [topics.IMAGE, topics.CAMERA_INFO, topics.JOINT_STATES, topics.CLOCK]
        outputs += [topics.TRUTH_TARGET, topics.TRUTH_GRASP, topics.GRIPPER_STATE, topics.PROMPT]
        outputs += [topics.DRIVER_STATE, topics.BAG_NEXT]
        outputs += [topic for role, topic in MASKS.items() if role == self._source]
        self._out = {topic: self.publisher(topic) for topic in outputs}
        self._stamp_ns, self._answered_ns, self._shown_at = 1, -1, 0.0
        self._turns, self._playing, self._succeeded = 0, False, False
        self._prompt = self._detecting = ""
        self._stop(0)
        policy = self.settings.policy
        answers = messages.command_topic(self.task.robot) if policy else topics.REWARD
        self.listen(
            answers, lambda answer: setattr(self, "_answered_ns", messages.stamp_of(answer))
        )
        self.listen(topics.DETECTING, lambda prompt: setattr(self, "_detecting", prompt.data))
        self.listen(topics.EPISODE_EVENTS, self._on_event)
        self.create_service(SetParametersAtomically, topics.RESET_SERVICE, self._on_reset)

    def run(self) -> None:
        given = BagSettings.pick(self.given).given() | {"detector": self.settings.masks}
        given["prompt"] = self.settings.prompt
        with closing(Bag(self.settings.bag)) as bag:
            recording, played = Recording(bag, given, self.task), 0
            episodes = groupby(self._playable(recording), lambda pair: pair[0].episode)
            with Progress("Playing", "frames", recording.frame_count) as progress:
                for _, episode in islice(episodes, self.settings.episodes or None):
                    for frame, news in episode:
                        self._play(frame, news)
                        progress.show(played := played + 1)
                        if self._succeeded:
                            break
                    self._end_episode()
        if not played:
            raise bag.problem("No frame of it has all that the nodes need.")
        for note in bag.notes:
            self.get_logger().warning(note)
        print(f"Played {played:,} frames of {bag.path}")

    def _playable(self, recording: Recording) -> Iterator[tuple[Frame, _Messages]]:
        """A frame that no node could answer would hold the graph up for good."""
        needed, is_step = {self._source}, self._step_finder(recording)
        needed |= {"truth"} if self.settings.success == "truth" else set()
        if self.settings.policy and policy_task(self.settings.policy, {}).settings.image_shrink:
            needed.add("image")
        for frame in recording.frames():
            whole = needed <= frame.pieces.keys() and (frame.grasp or not self.task.picks)
            if not (frame.episode and whole and frame.joints is not None and is_step(frame)):
                continue
            try:
                yield frame, list(frame_messages(frame, self.task, self._source))
            except UserError as error:
                recording.bag.note(f"Images are left out. {error}")

    def _step_finder(self, recording: Recording) -> Callable[[Frame], object]:
        """In lock-step the policy takes every frame, so it is shown only those that are due."""
        if not self.settings.policy:
            return lambda _: True
        from maskgcrl.evaluation.offline.shadow import Shadow

        shadow = Shadow(self.task.copy_with(image_shrink=0, geometry=True), recording.paired)
        return lambda frame: shadow.step(frame, np.zeros((1, 1), np.uint8), 0.0)

    def _play(self, frame: Frame, news: _Messages) -> None:
        if self.settings.paced:
            due_at = self._shown_at + min((frame.stamp_ns - self._stamp_ns) / 1e9, _LONGEST_PAUSE_S)
            time.sleep(max(due_at - time.monotonic(), 0))
        self._stamp_ns, policy = frame.stamp_ns, self.settings.policy
        self._aim(frame.prompt)
        self._shown_at, repeats = time.monotonic(), 0

        def answered() -> bool:
            return self._answered_ns == frame.stamp_ns or bool(policy and not self._playing)

        if frame.joints is not None:
            self._frames.publish(frame.joints, frame.stamp_ns)
        while not answered():
            for topic, message in news:
                self._out[topic].publish(message)
            self._wait(answered, answer_wait_s(repeats))
            repeats += 1
        self.count("frames")

    def _aim(self, prompt: str) -> None:
        """A policy names its own target, once it has been told which that is."""
        # The detector node would keep its last prompt in place of one that it cannot serve.
        if prompt != self._prompt and self.settings.detector in ("color", "open-vocab"):
            (self.task.color_of if self.settings.detector == "color" else normal_prompt)(prompt)
        if self.settings.policy and not self._playing:
            self._out[topics.BAG_NEXT].publish(
                messages.json_message(turn=self._turns, target=prompt)
            )
            self._wait(lambda: self._playing)
        elif prompt != self._prompt or "frames" not in self.counts:
            self._out[topics.PROMPT].publish(String(data=prompt))
            self._wait(lambda: self.settings.detector == "external" or self._detecting == prompt)
        self._prompt = prompt
        if self.settings.record and "frames" not in self.counts:
            self._wait(lambda: self.count_subscribers(topics.pairing_of("policy").name))

    def _end_episode(self) -> None:
        if self._playing:
            self._stop(self._turns + 1)
            self._wait(lambda: not self._playing)
        self._succeeded = False

    def _stop(self, stops: int) -> None:
        """A rise in the count of stops makes the policy give its episode up."""
        state = messages.driver_state_message(DriverState("ready", "", stops), self._stamp_ns)
        self._out[topics.DRIVER_STATE].publish(state)

    def _on_reset(self, request: Any, response: Any) -> Any:
        self._playing = response.result.successful = True
        response.result.reason = str(self._stamp_ns)
        return response

    def _on_event(self, message: Any) -> None:
        if (event := json.loads(message.data))["event"] in ("end", "abort"):
            self._playing, self._succeeded = False, event.get("success", False)
            self._turns += 1
            ending = "success" if self._succeeded else "no success"
            print(f"{event['target'] or 'no prompt'}: {event.get('result', ending)}")

    def _wait(self, done: Callable[[], object], most_s: float = np.inf) -> None:
        until = time.monotonic() + most_s
        while not done() and time.monotonic() < until:
            self.spin()


def main() -> None:
    run_node(BagPlayer)


if __name__ == "__main__":
    main()
