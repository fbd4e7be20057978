// usage: node in_three.js STILL.glb FILE.glb...
// Has three.js draw each file at its first, middle and last frames in headless Chromium. STILL.glb
// is the first frame alone. If PICTURES names a folder, the frames are saved there.
// @ts-check
"use strict";
const fs = require("fs");
const http = require("http");
const path = require("path");
const { chromium } = require("playwright-core");

/** @typedef {import("./three_page.mjs").Shot} Shot */

const THREE_ROOT = path.resolve(require.resolve("three"), "../..");
const PAGE = `<!doctype html><link rel="icon" href="data:,"><script type="importmap">
{"imports": {"three": "/three/build/three.module.js", "three/addons/": "/three/examples/jsm/"}}
</script>`;

// Of the pixels that are drawn, the share that may differ from the still, along edges.
const MOST_CHANGED = 0.002;

/**
 * Serves the page, three.js and the models, and nothing else.
 * @param {string[]} models
 * @returns {Promise<http.Server>}
 */
function serve(models) {
    /** @type {Map<string, string>} */
    const files = new Map(models.map((model, i) => [`/${i}.glb`, model]));
    files.set("/page.mjs", path.join(__dirname, "three_page.mjs"));
    const server = http.createServer((request, response) => {
        const url = new URL(request.url ?? "/", "http://127.0.0.1").pathname;
        const inThree = url.startsWith("/three/");
        const file = inThree ? path.join(THREE_ROOT, url.slice("/three/".length)) : files.get(url);
        if (url === "/") response.writeHead(200, { "content-type": "text/html" }).end(PAGE);
        else if (!file || !fs.existsSync(file)) response.writeHead(404).end();
        else {
            const type = url.endsWith("js") ? "text/javascript" : "model/gltf-binary";
            fs.createReadStream(file).pipe(response.writeHead(200, { "content-type": type }));
        }
    });
    return new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(server)));
}

/** @returns {string | undefined} */
function findChromium() {
    const folders = (process.env.PATH ?? "").split(path.delimiter);
    return folders.map((folder) => path.join(folder, "chromium")).find(fs.existsSync);
}

/**
 * @param {string} model
 * @param {Shot[]} shots
 * @returns {string[]} what is wrong
 */
function judge(model, shots) {
    const [first] = shots;
    const name = path.basename(model, ".glb");
    console.log(
        `${name}: three.js draws ${shots.map((shot) => shot.drawn).join(", ")} pixels; ` +
            `${first.changed} differ from the still`,
    );
    shots.forEach((shot, i) => {
        const folder = process.env.PICTURES;
        if (folder) fs.writeFileSync(path.join(folder, `${name}-${i}.png`), shot.png, "base64");
    });
    return [
        shots.some((shot) => shot.drawn === 0) ? "a frame is empty" : "",
        ...shots.flatMap((shot) => shot.culled.map((mesh) => `${mesh} is culled while in view`)),
        first.inner > 0 ? `inner faces cover ${first.inner} pixels at the first frame` : "",
        first.changed > MOST_CHANGED * first.drawn ? "the first frame is not the still" : "",
    ].filter(Boolean);
}

/** @returns {Promise<void>} */
async function main() {
    const models = process.argv.slice(2);
    if (models.length < 2) throw new Error("usage: node in_three.js STILL.glb FILE.glb...");
    const browser = await chromium.launch({
        executablePath: findChromium(),
        args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"],
    });
    const server = await serve(models);
    try {
        const { port } = /** @type {import("net").AddressInfo} */ (server.address());
        for (let i = 1; i < models.length; i++) {
            const page = await browser.newPage();
            /** @type {string[]} */
            const errors = [];
            page.on("console", (line) => line.type() === "error" && errors.push(line.text()));
            await page.goto(`http://127.0.0.1:${port}/`);
            /** @type {Shot[]} */
            const shots = await page.evaluate(
                `import("/page.mjs").then((page) => page.shoot("/0.glb", "/${i}.glb"))`,
            );
            for (const fault of [...errors, ...judge(models[i], shots)]) {
                console.error(`${models[i]}: ${fault}`);
                process.exitCode = 1;
            }
            await page.close();
        }
    } finally {
        server.close();
        await browser.close();
    }
}

main();
