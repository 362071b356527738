title: "The tray paper's Table 1"
description: >-
  The paper's agent in its four configurations, on the 200 held-out scenes. The table's columns are
  the group train for five seen objects, and unseen for the others, under the standard rule.
tasks: [tray-sort]
seeds: 3
settings: {agent: paper}
variants:
  five seen: {}
  tissue withheld: {withheld: [tissue]}
  object features: {withheld: [tissue], features: true, color_reward: true}
  multi-task: {withheld: [tissue], rules: [standard, partial, size, color]}
