title: "Tray sorting with objects and zones as sets"
description: >-
  The sets agent, which is never told an object's kind or its right zone, on the 200 held-out scenes.
tasks: [tray-sort]
seeds: 3
settings: {agent: sets}
variants:
  five seen: {}
  tissue withheld: {withheld: [tissue]}
  multi-task: {rules: [standard, partial, size, color]}
  multi-task, tissue withheld: {withheld: [tissue], rules: [standard, partial, size, color]}
