"""Reading and writing whole files. Reading one replaces the open scene."""

GLTF = (".glb", ".gltf", ".vrm")
READ = (".blend", *GLTF, ".fbx", ".bvh")
EXPORTED = (".glb", ".fbx", ".bvh")
WRITTEN = (".blend", *EXPORTED)
SCENERY = (".glb", ".gltf", ".fbx", ".obj")
