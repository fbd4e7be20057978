// usage: node validate.js FILE.glb...
// Fails if the Khronos validator has an error or an unexpected warning for any file.
// @ts-check
"use strict";
const fs = require("fs");
const validator = require("gltf-validator");

/** @typedef {{code: string, message: string, severity: number, pointer?: string}} Issue */
/** @typedef {{issues: {numErrors: number, numWarnings: number, messages: Issue[]}}} Report */

const WARNING = 1;

// A skinned mesh's node follows the body on purpose: engines cull by it.
const OPTIONS = { ignoredIssues: ["NODE_SKINNED_MESH_NON_ROOT"] };

/**
 * @param {string} path
 * @returns {Promise<boolean>}
 */
async function isValid(path) {
    const bytes = new Uint8Array(fs.readFileSync(path));
    /** @type {Report} */
    const { issues } = await validator.validateBytes(bytes, OPTIONS);
    console.log(`${path}: ${issues.numErrors} errors, ${issues.numWarnings} warnings`);
    for (const issue of issues.messages.filter((m) => m.severity <= WARNING).slice(0, 10))
        console.log(`    ${issue.code} ${issue.pointer ?? ""}: ${issue.message}`);
    return issues.numErrors + issues.numWarnings === 0;
}

/** @returns {Promise<void>} */
async function main() {
    const paths = process.argv.slice(2);
    if (paths.length === 0) process.exitCode = 2;
    for (const path of paths) if (!(await isValid(path))) process.exitCode = 1;
}

main();
