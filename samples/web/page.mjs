// Four kinds of export side by side. `?seconds=2.5` holds them at that time.
import * as THREE from "three";
import { loadFlipbook, loadGltf, loadVat } from "./kiln.mjs";

function panel(id, objects, eye, target) {
  const renderer = new THREE.WebGLRenderer({ canvas: document.getElementById(id), preserveDrawingBuffer: true });
  renderer.setSize(480, 360);
  renderer.setClearColor(0x14181f);
  const sun = new THREE.DirectionalLight(0xfff2dd, 3);
  sun.position.set(eye[0] - 8, 14, eye[2]);
  const scene = new THREE.Scene().add(new THREE.HemisphereLight(0xbbd0ff, 0x554433, 1.2), sun, ...objects);
  const camera = new THREE.PerspectiveCamera(35, 4 / 3, 1, 1000);
  camera.position.set(...eye);
  camera.lookAt(...target);
  return { camera, draw: () => renderer.render(scene, camera), drawn: renderer.info.render };
}

const arch = await loadGltf("assets/arch/arch.gltf.json");
const rocks = await loadGltf("assets/rock_field/rock_field.gltf.json");
const played = await Promise.all([
  ...["wall", "dust", "sparks"].map((output) => loadVat(`assets/effects.blast.wall_blast/${output}.vat.json`)),
  loadFlipbook("assets/smoke_plume/smoke_plume.flipbook.json"),
]);
const panels = {
  lods: panel("lods", [arch.scene], [0, 4, 25], [0, 4, 0]),
  instances: panel("instances", [rocks.scene], [18, 14, 24], [0, -1, 0]),
  vat: panel("vat", played.slice(0, 3).map(({ object }) => object), [7, 4, -14], [0, 1.3, -2]),
  flipbook: panel("flipbook", [played[3].object], [0.2, 1.7, 6.5], [0.2, 1.7, 0]),
};

// The camera backs away from the arch and zooms in, so that it stays as large while its levels switch.
window.show = (seconds) => {
  const distance = 25 + 240 * Math.sin(seconds * Math.PI / 9.6) ** 2;
  panels.lods.camera.position.z = distance;
  panels.lods.camera.fov = 2 * THREE.MathUtils.radToDeg(Math.atan(7.9 / distance));
  panels.lods.camera.updateProjectionMatrix();
  played.forEach((effect) => { effect.seconds.value = seconds; });
  return Object.fromEntries(Object.entries(panels).map(([id, { draw, drawn }]) => (draw(), [id, { ...drawn }])));
};

const held = new URLSearchParams(window.location.search).get("seconds");
function play(milliseconds) {
  window.show(held === null ? milliseconds / 1000 : Number(held));
  if (held === null) window.requestAnimationFrame(play);
}
play(0);
