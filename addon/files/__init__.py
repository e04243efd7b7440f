"""Reading and writing whole files, for the command line. Both replace or spend the open scene."""

GLTF = (".glb", ".gltf", ".vrm")
READ = (".blend", *GLTF, ".fbx", ".bvh")
WRITTEN = (".blend", ".glb", ".fbx", ".bvh")
SCENERY = (".glb", ".gltf", ".fbx", ".obj")
