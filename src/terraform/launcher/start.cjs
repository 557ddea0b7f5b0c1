// Apart from the bundle, which an old Node could not even parse. The file endings fix the module format,
// whatever a package.json further up may say.
if (Number.parseInt(process.versions.node, 10) >= 20) {
  import("./main.mjs");
} else {
  console.log(`Steady needs Node.js 20 or newer, and ${process.execPath} is version ${process.versions.node}.`);
  process.exitCode = 1;
}
