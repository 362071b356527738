geometry: false
image_shrink: 1
