// Stands in for Pulumi's Node language host, which conda-forge's build lacks. It serves the folder's index.js to
// the engine, as the Automation API serves an inline program, and prints its port.
const { resolve } = require("node:path");
const grpc = require("@grpc/grpc-js");
const { LanguageServer } = require("@pulumi/pulumi/automation/server");
const { LanguageRuntimeService } = require("@pulumi/pulumi/proto/language_grpc_pb");

async function program() {
  const file = resolve("index.js");
  delete require.cache[file];
  return { ...require(file) };
}

// A run that is killed leaves promises behind, which must not end the next one's host.
process.on("unhandledRejection", () => {});
const server = new grpc.Server();
server.addService(LanguageRuntimeService, new LanguageServer(program));
server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (failure, port) => {
  if (failure) throw failure;
  console.log(`port ${port}.`);
});
