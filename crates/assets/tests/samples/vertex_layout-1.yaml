type: vertex_layout
version: 1
stride: 20
attributes:
- location: 0
  format: Float3
  offset: 0
- location: 4
  format: Float2
  offset: 12
shaders:
  forward: moss
  shadow: ''
  gbuffer: ''
  transparent: ''
