"""Judges of exported files that are not Blender: three.js and Khronos's validator, in Node."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

_VALIDATE = """
const { validateBytes } = (await import(library + "/index.js")).default;
console.log(JSON.stringify((await validateBytes(new Uint8Array(bytes))).issues));
"""
_PLAY_BVH = """
const { AnimationMixer, LoopOnce, SkinnedMesh, Vector3 } =
    await import(library + "/build/three.module.js");
const { BVHLoader } = await import(library + "/examples/jsm/loaders/BVHLoader.js");
const { skeleton, clip } = new BVHLoader().parse(bytes.toString());
const mixer = new AnimationMixer(new SkinnedMesh().add(skeleton.bones[0]));
mixer.clipAction(clip).setLoop(LoopOnce).play().clampWhenFinished = true;
console.log(JSON.stringify([...clip.tracks[0].times].map(time => {
    mixer.setTime(time);
    return Object.fromEntries(skeleton.bones.map(
        bone => [bone.name, bone.getWorldPosition(new Vector3()).toArray()]));
})));
"""
_PLAY_GLB = """
const { AnimationMixer, LoopOnce, Vector3 } = await import(library + "/build/three.module.js");
const { GLTFLoader } = await import(library + "/examples/jsm/loaders/GLTFLoader.js");
const gltf = await new GLTFLoader().parseAsync(new Uint8Array(bytes).buffer, "");
const nodes = [];
gltf.scene.traverse(node => node.userData.name && nodes.push(node));
console.log(JSON.stringify(Object.fromEntries(gltf.animations.map(clip => {
    const mixer = new AnimationMixer(gltf.scene);
    mixer.clipAction(clip).setLoop(LoopOnce).play().clampWhenFinished = true;
    const frames = Array.from({ length: Math.round(30 * clip.duration) + 1 }, (_, frame) => {
        mixer.setTime(frame / 30);
        return Object.fromEntries(nodes.map(
            node => [node.userData.name, node.getWorldPosition(new Vector3()).toArray()]));
    });
    mixer.stopAllAction();
    return [clip.name, frames];
}))));
"""


def require_valid_glb(path):
    issues = _run("gltf-validator", _VALIDATE, path)
    assert issues["numErrors"] == 0, issues


def bvh_joints_in_three(path, names):
    """(frames, bones, 3), turned to Z up."""
    return _upright(_run("three", _PLAY_BVH, path), names)


def glb_joints_in_three(path, names):
    """The same for each clip by its name, at 30 frames a second."""
    return {clip: _upright(rows, names) for clip, rows in _run("three", _PLAY_GLB, path).items()}


def _upright(frames, names):
    places = np.array([[frame[name] for name in names] for frame in frames])
    return places[..., [0, 2, 1]] * (1, -1, 1)


def _run(package, script, path):
    folders = [Path(f, package) for f in os.environ.get("NODE_PATH", "").split(os.pathsep) if f]
    found = [folder.absolute().as_uri() for folder in folders if folder.is_dir()]
    if not found or not shutil.which("node"):
        pytest.skip(f"set NODE_PATH to a node_modules folder that holds {package}")
    start = """import { readFileSync } from "fs";
        const library = process.argv[1], bytes = readFileSync(process.argv[2]);"""
    command = ["node", "--input-type=module", "-e", start + script, found[0], path]
    return json.loads(subprocess.check_output(command, timeout=120))
