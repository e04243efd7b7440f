"""Reading and writing whole files, for the command line. Both replace or spend the open scene."""

READ = (".blend", ".glb", ".gltf", ".vrm", ".fbx", ".bvh")
WRITTEN = (".blend", ".glb", ".fbx", ".bvh")
SCENERY = (".glb", ".gltf", ".fbx", ".obj")
