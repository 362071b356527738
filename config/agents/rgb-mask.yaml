# The mask agent, which also sees RGB and the mask at a fifth of the image's size: 18×32.
geometry: true
image_shrink: 5
encoder: small
shift: 1
