// The browser's side of in_three.js. It plays a GLB as an application would, with culling left on.
// @ts-check
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/**
 * @typedef {object} Shot
 * @property {number} drawn pixels
 * @property {string[]} culled names of the meshes that a close-up would lose
 * @property {number} inner pixels that inner faces cover
 * @property {number} changed pixels that differ from the still
 * @property {string} png in base 64
 */

const SIDE = 320;
const COLLAPSED = 1e-5; // [m]
const SAMPLES = 300; // triangles of each mesh
const VISIBLE_STEP = 24; // of 255

// A view of this share of a mesh's radius round one of its points must not cull it.
const CLOSE_UP = 0.5;

const renderer = new THREE.WebGLRenderer({ alpha: true, preserveDrawingBuffer: true });
renderer.setSize(SIDE, SIDE);

/**
 * @param {THREE.Object3D} root
 * @returns {THREE.Mesh[]}
 */
function meshesOf(root) {
    return root.getObjectsByProperty("isMesh", true);
}

/**
 * A corner, in the world, of some of the triangles that show.
 * @param {THREE.Mesh} mesh
 * @returns {THREE.Vector3[]}
 */
function samplePoints(mesh) {
    const { index } = mesh.geometry;
    const points = [];
    for (let i = 0; i < index.count; i += 3 * Math.ceil(index.count / 3 / SAMPLES)) {
        const [a, b] = [i, i + 1].map((corner) =>
            mesh.localToWorld(mesh.getVertexPosition(index.getX(corner), new THREE.Vector3())),
        );
        if (a.distanceTo(b) > COLLAPSED) points.push(a);
    }
    return points;
}

/**
 * @param {THREE.Vector3} centre
 * @param {number} radius
 * @returns {THREE.PerspectiveCamera}
 */
function cameraOn(centre, radius) {
    const camera = new THREE.PerspectiveCamera(30, 1, 2.5 * radius, 5.5 * radius);
    camera.position.set(0.4, 0.35, 1).setLength(4 * radius).add(centre);
    camera.lookAt(centre);
    camera.updateMatrixWorld();
    return camera;
}

/**
 * @param {THREE.Vector3[]} points
 * @returns {THREE.Sphere}
 */
function boundsOf(points) {
    return new THREE.Sphere().setFromPoints(points);
}

/**
 * @param {THREE.Mesh} mesh
 * @returns {boolean}
 */
function isCulledCloseUp(mesh) {
    const points = samplePoints(mesh);
    const radius = CLOSE_UP * boundsOf(points).radius;
    return points.some((point) => {
        const camera = cameraOn(point, radius);
        const matrix = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse);
        const frustum = new THREE.Frustum().setFromProjectionMatrix(matrix);
        return radius > 0 && !frustum.intersectsObject(mesh);
    });
}

/**
 * @param {THREE.Object3D} model
 * @param {THREE.Camera} camera
 * @returns {Uint32Array} the pixels, which are 0 where nothing is drawn
 */
function draw(model, camera) {
    const sun = new THREE.DirectionalLight(0xffffff, 2);
    sun.position.set(1, 2, 1.5);
    const sky = new THREE.HemisphereLight(0xffffff, 0x606060, 1);
    renderer.render(new THREE.Scene().add(model, sun, sky), camera);
    const gl = renderer.getContext();
    const bytes = new Uint8Array(4 * SIDE * SIDE);
    gl.readPixels(0, 0, SIDE, SIDE, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
    return new Uint32Array(bytes.buffer);
}

/**
 * Draws the meshes that `choose` gives a material, with that material.
 * @param {THREE.Object3D} model
 * @param {THREE.Camera} camera
 * @param {(own: THREE.Material) => THREE.Material | null} choose
 * @returns {Uint32Array}
 */
function drawWith(model, camera, choose) {
    const meshes = meshesOf(model);
    const own = meshes.map((mesh) => mesh.material);
    for (const mesh of meshes) mesh.material = choose(mesh.material) ?? new THREE.Material();
    meshes.forEach((mesh, i) => (mesh.material.visible = choose(own[i]) !== null));
    const pixels = draw(model, camera);
    meshes.forEach((mesh, i) => (mesh.material = own[i]));
    return pixels;
}

/**
 * Inner faces are drawn alone, as if the rest were glass. A gap or a seam in the surface changes
 * the picture of its normals.
 * @param {THREE.Object3D} model
 * @param {THREE.Object3D} still
 * @param {THREE.Camera} camera
 * @returns {{inner: number, changed: number}}
 */
function findSeams(model, still, camera) {
    const plain = new THREE.MeshBasicMaterial({ side: THREE.DoubleSide });
    const inner = drawWith(model, camera, (own) => (own.name.startsWith("inner") ? plain : null));
    const normals = new THREE.MeshNormalMaterial({ side: THREE.DoubleSide });
    const [found, expected] = [model, still].map((each) => drawWith(each, camera, () => normals));
    const [ours, theirs] = [found, expected].map((pixels) => new Uint8Array(pixels.buffer));
    const changed = found.filter((_, i) =>
        [0, 1, 2, 3].some((c) => Math.abs(ours[4 * i + c] - theirs[4 * i + c]) > VISIBLE_STEP),
    );
    return { inner: inner.filter(Boolean).length, changed: changed.length };
}

/**
 * @param {string} stillUrl
 * @param {string} url
 * @returns {Promise<Shot[]>} of the first, middle and last frames
 */
export async function shoot(stillUrl, url) {
    const still = await new GLTFLoader().loadAsync(stillUrl);
    const { scene, animations } = await new GLTFLoader().loadAsync(url);
    const mixer = new THREE.AnimationMixer(scene);
    const action = mixer.clipAction(animations[0]).setLoop(THREE.LoopOnce, 1).play();
    action.clampWhenFinished = true;
    return [0, 0.5, 1].map((share) => {
        mixer.setTime(share * animations[0].duration);
        scene.updateMatrixWorld(true);
        const { center, radius } = boundsOf(meshesOf(scene).flatMap(samplePoints));
        const camera = cameraOn(center, radius);
        const drawn = draw(scene, camera).filter(Boolean).length;
        const png = renderer.domElement.toDataURL().split(",")[1];
        const culled = meshesOf(scene).filter(isCulledCloseUp).map((mesh) => mesh.name);
        const seams = share === 0 ? findSeams(scene, still.scene, camera) : {};
        return { drawn, culled, png, inner: 0, changed: 0, ...seams };
    });
}
