"""Imports a GLB into Blender, and prints its materials and where its meshes stand at some times."""
import json
import sys

import bpy
import numpy

numpy.bool = bool  # Blender 3.4 still uses this alias, which Debian's numpy has dropped.
file, fps, *frames = sys.argv[sys.argv.index("--") + 1:]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.context.scene.render.fps = int(fps)
bpy.ops.import_scene.gltf(filepath=file)
meshes = [item for item in bpy.data.objects if item.type == "MESH"]
boxes = []
for frame in frames:
    bpy.context.scene.frame_set(int(frame))
    graph = bpy.context.evaluated_depsgraph_get()
    boxes.append({})
    for item in meshes:
        points = [item.matrix_world @ vertex.co for vertex in item.evaluated_get(graph).data.vertices]
        upright = [(point.x, point.z, -point.y) for point in points]
        boxes[-1][item.name] = [[pick(axis) for axis in zip(*upright)] for pick in (min, max)]
print("RESULT", json.dumps({
    "materials": sorted(material.name for material in bpy.data.materials),
    "lights": len(bpy.data.lights),
    "triangles": sum(len(item.data.polygons) for item in meshes),
    "boxes": boxes,
}))
