// The code of `steady-gcp/pulumi`. The build adds a call of `createSdk` with the manifest from generate.ts.
import * as pulumi from "@pulumi/pulumi";
import { messageOf } from "../../core/diagnostic.ts";
import { installPlugin } from "../install.ts";

export interface Manifest {
  name: string;
  version: string;
  /** The names of the outputs, by type token. */
  resources: Record<string, string[]>;
  functions: string[];
}

type Module = Record<string, unknown>;

export function createSdk(
  { name: packageName, version, resources, functions }: Manifest,
  pluginFolder: string,
): Module {
  let isInstalled = false;
  /** The engine first looks for the plugin when a program uses it, and would try to download one that it lacks. */
  function withPlugin<Options extends object>(options: Options): Options & { version: string } {
    if (!isInstalled) {
      isInstalled = true;
      try {
        installPlugin(pluginFolder, version, process.env);
      } catch (cause) {
        void pulumi.log.warn(
          `Could not install Steady's plugin: ${messageOf(cause)}\nPut ${pluginFolder} on the PATH.`,
        );
      }
    }
    return { ...options, version: ("version" in options && (options.version as string)) || version };
  }

  function resourceClass(token: string, outputs: string[]) {
    return class Resource extends pulumi.CustomResource {
      static readonly __pulumiType = token;

      static get(name: string, id: pulumi.Input<pulumi.ID>, options?: pulumi.CustomResourceOptions): Resource {
        return new Resource(name, {}, { ...options, id });
      }

      static override isInstance(value: unknown): value is Resource {
        return (value as { __pulumiType?: string } | null | undefined)?.__pulumiType === token;
      }

      constructor(name: string, args: pulumi.Inputs = {}, options: pulumi.CustomResourceOptions = {}) {
        // Every argument goes to the provider, which refuses those that it does not know.
        super(
          token,
          name,
          { ...Object.fromEntries(outputs.map((key) => [key, undefined])), ...args },
          withPlugin(options),
        );
      }
    };
  }

  class Provider extends pulumi.ProviderResource {
    constructor(name: string, args: pulumi.Inputs = {}, options: pulumi.ResourceOptions = {}) {
      super(packageName, name, { ...args }, withPlugin(options));
    }
  }

  const modules: Record<string, Module> = {};
  const add = (token: string, member: unknown, suffix = "") => {
    const [, module = "", name = ""] = token.split(":");
    modules[module] = { ...modules[module], [name + suffix]: member };
  };
  const classes = new Map(Object.entries(resources).map(([token, outputs]) => [token, resourceClass(token, outputs)]));
  for (const [token, resource] of classes) add(token, resource);
  for (const token of functions) {
    const invoke = (args: pulumi.Inputs = {}, options: pulumi.InvokeOptions = {}) =>
      pulumi.runtime.invoke(token, args, withPlugin(options));
    const lifted = (args: pulumi.Inputs = {}, options?: pulumi.InvokeOptions) =>
      pulumi.output(args).apply((known) => invoke(known, options));
    add(token, invoke);
    add(token, lifted, "Output");
  }

  // These rebuild a resource that is passed by reference, as a component's output is.
  for (const module of Object.keys(modules)) {
    pulumi.runtime.registerResourceModule(packageName, module, {
      version,
      construct(name, token, urn) {
        const Resource = classes.get(token);
        if (!Resource) throw new Error(`Steady has no resource ${token}`);
        return new Resource(name, {}, { urn });
      },
    });
  }
  pulumi.runtime.registerResourcePackage(packageName, {
    version,
    constructProvider: (name, _, urn) => new Provider(name, {}, { urn }),
  });
  return { ...modules, Provider };
}
