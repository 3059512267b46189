// Prints the issues that Khronos's validator finds in a file, as a JSON array.
const fs = require("fs");
const path = require("path");
const validator = require("gltf-validator");

const file = process.argv[2];
const read = (name) => new Uint8Array(fs.readFileSync(name));
const readLinked = async (uri) => read(path.resolve(path.dirname(file), decodeURIComponent(uri)));

validator
  .validateBytes(read(file), { maxIssues: 0, externalResourceFunction: readLinked })
  .then((report) => console.log(JSON.stringify(report.issues.messages)));
