#!/usr/bin/env node
// The program `minizinc`, made from the WebAssembly build in the npm package `minizinc`. NODE_PATH must lead to it.
// That build has a file system of its own, so the input files are copied in, and the output files are copied out.
const fs = require("node:fs");
const path = require("node:path");

const FOLDER = "host";
const INSIDE = `/minizinc/${FOLDER}`;
const INPUT = /\.(mzn|dzn|fzn|json|msc)$/;
const build = path.dirname(require.resolve("minizinc"));
const files = {};
const outputs = [];

// The build cannot open a file that has a space in its name.
const SPACE = "_space_";
const hidden = (file) => file.replaceAll(" ", SPACE);
const shown = (text) => text.replaceAll(INSIDE, "").replaceAll(SPACE, " ");

function copyIn(folder) {
  for (const name of fs.readdirSync(folder).filter((name) => INPUT.test(name))) {
    files[FOLDER + hidden(path.join(folder, name))] = fs.readFileSync(path.join(folder, name));
  }
}

function inside(argument, place, all) {
  const file = path.resolve(argument);
  if (argument === "--input-from-stdin") {
    files["input.mzn"] = fs.readFileSync(0);
    return "input.mzn";
  }
  if (["--fzn", "--ozn"].includes(all[place - 1])) outputs.push(file);
  else if (all[place - 1] === "-I") copyIn(file);
  else if (INPUT.test(argument)) copyIn(path.dirname(file));
  else return argument;
  return INSIDE + hidden(file);
}

// The build is a web worker: it gets one message to load, and then one for each run. It is ready again after a run.
const args = process.argv.slice(2).map(inside);
const requests = [{ args, files, outputFiles: outputs.map((file) => FOLDER + file) }];
let send;
globalThis.require = require;
globalThis.__dirname = build;
globalThis.addEventListener = (_, listener) => (send = (data) => listener({ data }));
globalThis.postMessage = ({ type, code, stdout = "", stderr = "", outputFiles = {} }) => {
  if (type === "ready") return requests.splice(0).forEach(send);
  for (const file of outputs.filter((file) => outputFiles[FOLDER + file] != null)) {
    fs.writeFileSync(file, outputFiles[FOLDER + file]);
  }
  process.stdout.write(shown(stdout));
  process.stderr.write(shown(stderr));
  process.exitCode = code;
};
require(path.join(build, "minizinc-worker.js"));
send({ wasmURL: path.join(build, "minizinc.wasm"), dataURL: path.join(build, "minizinc.data") });
