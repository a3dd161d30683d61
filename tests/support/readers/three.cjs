// Prints what three.js reads from a .vox, .ply or .exr file.
const fs = require("node:fs");
const { pathToFileURL } = require("node:url");

async function main(file) {
  const kind = file.slice(-3).toUpperCase();
  const { [`${kind}Loader`]: Loader } = await import(pathToFileURL(require.resolve(`three/addons/loaders/${kind}Loader.js`)));
  const loader = new Loader();
  loader.setDataType?.(1015);
  const read = loader.parse(new Uint8Array(fs.readFileSync(file)).buffer);
  const summaries = {
    VOX: () => read.chunks.map(({ size, data, palette }) => ({ size: [size.x, size.y, size.z], voxels: data.length / 4, color: data.length > 0 ? palette[data[3]] : 0 })),
    PLY: () => ({ position: [...read.attributes.position.array], color: [...(read.attributes.color?.array ?? [])] }),
    EXR: () => ({ width: read.width, height: read.height, values: [...read.data] }),
  };
  console.log(JSON.stringify(summaries[kind]()));
}

main(process.argv[2]);
