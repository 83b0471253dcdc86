type: mesh
version: 1
bounds:
  min:
  - 0.0
  - 0.0
  - 0.0
  max:
  - 1.0
  - 1.0
  - 0.0
vertices:
  custom:
    layout:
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
    bytes: AAAAAAAAAAAAAAAAzczMPWZmZj8AAIA/AAAAAAAAAAAzMzM/ZmZmPwAAAAAAAIA/AAAAAM3MzD2amZk+
indices: AAAAAAEAAAACAAAA
