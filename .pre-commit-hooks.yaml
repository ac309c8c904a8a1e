# An edit to any file may break a shader that was not edited, so the whole tree is checked. The guard caches the rest.
- id: guard
  name: guard
  description: Proves that shaders agree with the host. It runs the `guard` on the PATH.
  entry: guard check
  language: system
  pass_filenames: false
  always_run: true
