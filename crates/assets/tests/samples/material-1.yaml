type: material
version: 1
name: " <a> & \"b\"\r\n\ttrue: é "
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
