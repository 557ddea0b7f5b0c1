// The arguments in the typings of @pulumi/gcp, which wraps a current hashicorp/google-beta.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Fields } from "../../src/core/declare/field.ts";
import type { Resource } from "../../src/core/declare/resource.ts";
import { membersOf, partsOf } from "../../src/pulumi/names.ts";

/** A type's properties, each with the name of its own type if that is an object. */
type Interfaces = Map<string, Map<string, string | undefined>>;

// The files are generated, with one property to a line, so they need no parser. TypeScript 7 exports none.
function interfacesIn(source: string): Interfaces {
  const code = source.replace(/\/\*\*.*?\*\//gs, "");
  const interfaces = [...code.matchAll(/^( *)(?:export )?interface (\w+) \{\n(.*?)^\1\}/gms)];
  return new Map(
    interfaces.map(([, , name = "", body = ""]) => {
      const properties = [...body.matchAll(/^ *(\w+)\??: (?:.*\boutputs\.\w+\.(\w+)|.*\binputs\.\w+\.(\w+))?/gm)];
      return [name, new Map(properties.map(([, property = "", output, input]) => [property, output ?? input]))];
    }),
  );
}

function namespaceIn(source: string, module: string): string {
  const start = source.indexOf(`export declare namespace ${module} {`);
  return start < 0 ? "" : source.slice(start, source.indexOf("\n}", start));
}

/** Paths in Pulumi's spelling. The type's `State` is used, as it has the outputs too. */
export function gapsInTypings(folder: string, resources: readonly Resource[]): Map<string, string[]> {
  const read = (file: string) => readFileSync(join(folder, file), "utf8");
  const shared = read("types/input.d.ts");
  return new Map(
    resources.map((resource) => {
      const { module, name } = partsOf(resource);
      const file = `${module}/${name.charAt(0).toLowerCase()}${name.slice(1)}.d.ts`;
      const interfaces = new Map([...interfacesIn(namespaceIn(shared, module)), ...interfacesIn(read(file))]);
      const gaps = (type: string, fields: Fields): string[] => {
        const properties = interfaces.get(type);
        if (!properties) throw new Error(`The typings in ${folder} do not declare ${module}.${type}.`);
        return [...properties].flatMap(([property, inner]) => {
          const kind = membersOf(fields).get(property)?.field.kind;
          const nested = inner ? gaps(inner, kind && "fields" in kind ? kind.fields : {}) : [];
          return [...(kind ? [] : [property]), ...nested.map((path) => `${property}.${path}`)];
        });
      };
      return [resource.type, gaps(`${name}State`, resource.fields)];
    }),
  );
}
