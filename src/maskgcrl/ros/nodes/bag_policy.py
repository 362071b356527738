"""The policy node, with a bag's episodes in place of its own."""

import json
from itertools import count

from maskgcrl.behaviours.choice import create_controller
from maskgcrl.behaviours.connection import EpisodeRequest
from maskgcrl.behaviours.deployment import Deployment
from maskgcrl.core.errors import UserError
from maskgcrl.core.task import select_servo_task
from maskgcrl.evaluation.offline.tasks import as_deployed
from maskgcrl.learning.compute import use_threads
from maskgcrl.learning.policy import Policy
from maskgcrl.ros import topics
from maskgcrl.ros.node import run_node
from maskgcrl.ros.nodes.policy import PolicyNode
from maskgcrl.ros.settings import BagPolicySettings


class BagPolicy(PolicyNode):
    SETTINGS = BagPolicySettings

    def run(self) -> None:
        if self.settings.hardware or not self.settings.policy:
            raise UserError("This node runs a policy on a bag, and on nothing else.")
        use_threads(1)
        path = self.settings.policy
        policy = Policy.load(path, select_servo_task(path, self.task.settings.task))
        self.task = as_deployed(policy.task, self.task)
        targets: dict[int, str] = {}
        self.listen(topics.BAG_NEXT, lambda turn: targets.update([json.loads(turn.data).values()]))
        executor = self.connect(create_controller(self.task, policy, self.settings))
        deployment = Deployment(executor, self.publish_result)
        for episode in count():
            while episode not in targets:
                self.spin()
            deployment.run_episode(EpisodeRequest(episode, targets.pop(episode)))


def main() -> None:
    run_node(BagPolicy)


if __name__ == "__main__":
    main()
