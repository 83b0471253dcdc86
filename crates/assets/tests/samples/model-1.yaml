type: model
version: 1
name: thing
objects:
- name: Body_Mesh0
  transform:
    position:
    - 0.0
    - 0.0
    - 0.0
    rotation:
    - 0.0
    - 0.0
    - 0.0
    - 1.0
    scale:
    - 1.0
    - 1.0
    - 1.0
  material: 0
  collider:
    min:
    - 0.0
    - 0.0
    - 0.0
    max:
    - 1.0
    - 1.0
    - 0.0
  body: Static
  mesh:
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
      built_in: AAAAAAAAAAAAAAAAAAAAAAAAAAAAAIA/AACAPwAAAAAAAAAAAACAPwAAgD8AAIA/AACAPwAAgD/NzMw9ZmZmPwEAAAD///////////////8AAIA/AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAAAAAAIA/AACAPwAAAAAAAAAAAACAPwAAgD8AAIA/AACAPwAAgD8zMzM/ZmZmPwAAAAD///////////////8AAIA/AAAAAAAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/AACAPwAAAAAAAAAAAACAPwAAgD8AAIA/AACAPwAAgD/NzMw9mpmZPgEAAAAAAAAA//////////8AAEA/AACAPgAAAAAAAAAA
    indices: AAAAAAEAAAACAAAA
  animator: true
  node: null
materials:
- name: " <a> & \"b\"\r\n\ttrue: é "
  shader: assets/shaders/default_shader.hlsl
  render_mode: Cutout
  two_sided: false
  textures:
    diffuse:
      path: '1.5'
    ao:
      path: orm.png
      sampler:
        filter: Trilinear
        wrap: Mirror
      channel: R
  diffuse_colour:
  - 1.0
  - 1.0
  - 1.0
  - 1.0
  specular_colour:
  - 1.0
  - 1.0
  - 1.0
  shininess: 32.0
  emissive_colour:
  - 0.0
  - 0.0
  - 0.0
  emissive_intensity: 1.0
  metallic: 0.0
  roughness: 0.1
  ao: 1.0
  normal_intensity: 1.0
  uv_tiling:
  - 1.0
  - 1.0
  uv_offset:
  - 0.0
  - 0.0
  opacity: 1.0
  alpha_cutoff: 0.5
skeleton:
  bones:
  - name: Elbow
    id: 0
    parent: 1
    offset:
    - - 1.0
      - 0.0
      - 0.0
      - 0.0
    - - 0.0
      - 1.0
      - 0.0
      - 0.0
    - - 0.0
      - 0.0
      - 1.0
      - 0.0
    - - -0.5
      - 0.0
      - 0.0
      - 1.0
  - name: Shoulder
    id: 1
    parent: -1
    offset:
    - - 1.0
      - 0.0
      - 0.0
      - 0.0
    - - 0.0
      - 1.0
      - 0.0
      - 0.0
    - - 0.0
      - 0.0
      - 1.0
      - 0.0
    - - 0.0
      - 0.0
      - 0.0
      - 1.0
  nodes:
  - name: RootNode
    transform:
    - - 1.0
      - 0.0
      - 0.0
      - 0.0
    - - 0.0
      - 1.0
      - 0.0
      - 0.0
    - - 0.0
      - 0.0
      - 1.0
      - 0.0
    - - 0.0
      - 0.0
      - 0.0
      - 1.0
    bone: -1
    children:
    - 1
    - 2
  - name: Body
    transform:
    - - 1.0
      - 0.0
      - 0.0
      - 0.0
    - - 0.0
      - 1.0
      - 0.0
      - 0.0
    - - 0.0
      - 0.0
      - 1.0
      - 0.0
    - - 50.0
      - 50.0
      - 50.0
      - 1.0
    bone: -1
    children: []
  - name: Shoulder
    transform:
    - - 1.0
      - 0.0
      - 0.0
      - 0.0
    - - 0.0
      - 1.0
      - 0.0
      - 0.0
    - - 0.0
      - 0.0
      - 1.0
      - 0.0
    - - 0.0
      - 0.0
      - 0.0
      - 1.0
    bone: 1
    children:
    - 3
  - name: Sleeve
    transform:
    - - 1.0
      - 0.0
      - 0.0
      - 0.0
    - - 0.0
      - 1.0
      - 0.0
      - 0.0
    - - 0.0
      - 0.0
      - 1.0
      - 0.0
    - - 0.25
      - 0.0
      - 0.0
      - 1.0
    bone: -1
    children:
    - 4
  - name: Elbow
    transform:
    - - 1.0
      - 0.0
      - 0.0
      - 0.0
    - - 0.0
      - 1.0
      - 0.0
      - 0.0
    - - 0.0
      - 0.0
      - 1.0
      - 0.0
    - - 0.25
      - 0.0
      - 0.0
      - 1.0
    bone: 0
    children: []
  root_inverse:
  - - 1.0
    - -0.0
    - 0.0
    - -0.0
  - - -0.0
    - 1.0
    - -0.0
    - 0.0
  - - 0.0
    - -0.0
    - 1.0
    - -0.0
  - - -0.0
    - 0.0
    - -0.0
    - 1.0
clips:
- name: Animation_0
  duration: 2000.0
  ticks_per_second: 1000.0
  channels:
  - node: Elbow
    bone: 0
    positions: AAAAAAAAgD4AAAAAAAAAAA==
    rotations: AAAAAAAAAAAAAAAAAAAAAAAAgD8AAPpEAAAAAAAAAAD0BDU/9AQ1Pw==
    scales: AAAAAAAAgD8AAIA/AACAPw==
