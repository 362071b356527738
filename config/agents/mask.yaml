# Mask geometry and joints, no pixels. The settings' defaults are this agent's.
geometry: true
image_shrink: 0
