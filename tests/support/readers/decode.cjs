// Decodes two GLBs with glTF-Transform, and prints how far the second's triangles are from the first's.
const { NodeIO } = require("@gltf-transform/core");
const { ALL_EXTENSIONS } = require("@gltf-transform/extensions");
const { MeshoptDecoder } = require("meshoptimizer");

// Each is its material's name, its centre, and twice its area along its normal.
async function trianglesOf(file) {
  await MeshoptDecoder.ready;
  const document = await new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies({ "meshopt.decoder": MeshoptDecoder }).read(file);
  const triangles = [];
  for (const node of document.getRoot().listNodes()) {
    const m = node.getWorldMatrix();
    for (const primitive of node.getMesh()?.listPrimitives() ?? []) {
      const indices = primitive.getIndices().getArray();
      for (let at = 0; at < indices.length; at += 3) {
        const [a, b, c] = [0, 1, 2].map((corner) => {
          const [x, y, z] = primitive.getAttribute("POSITION").getElement(indices[at + corner], []);
          return [0, 1, 2].map((axis) => m[axis] * x + m[4 + axis] * y + m[8 + axis] * z + m[12 + axis]);
        });
        const cross = (i, j) => (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]);
        triangles.push({ material: primitive.getMaterial().getName(), numbers: [...a.map((value, axis) => (value + b[axis] + c[axis]) / 3), cross(1, 2), cross(2, 0), cross(0, 1)] });
      }
    }
  }
  return triangles;
}

async function main(first, second) {
  const [plain, packed] = [await trianglesOf(first), await trianglesOf(second)];
  const apart = (one, other) => (one.material === other.material ? Math.hypot(...one.numbers.map((value, at) => value - other.numbers[at])) : Infinity);
  const furthest = (from, to) => {
    const slices = new Map();
    const sliceOf = (triangle) => Math.floor(triangle.numbers[0] * 50);
    to.forEach((other) => slices.set(sliceOf(other), slices.get(sliceOf(other)) ?? []).get(sliceOf(other)).push(other));
    const near = (one) => [-1, 0, 1].flatMap((step) => slices.get(sliceOf(one) + step) ?? []).filter((other) => Math.abs(other.numbers[1] - one.numbers[1]) < 0.02);
    return from.reduce((worst, one) => Math.max(worst, Math.min(1, ...near(one).map((other) => apart(one, other)))), 0);
  };
  console.log(JSON.stringify({ plain: plain.length, packed: packed.length, apart: Math.max(furthest(plain, packed), furthest(packed, plain)) }));
}

main(process.argv[2], process.argv[3]);
