// The arguments that a provider's executable declares.

import { type Shape, shapeOf } from "../../src/terraform/dropin/shape.ts";
import { surveyUpstream } from "../../src/terraform/dropin/survey.ts";
import type { Catalogue } from "../../src/terraform/schema.ts";
import { schemaOf } from "../../src/terraform/schema.ts";

const insideOf = (shape: Shape, name: string): Shape => {
  const of = shape[name]?.of;
  return typeof of === "object" ? of : {};
};

const gaps = (theirs: Shape, ours: Shape): string[] =>
  Object.keys(theirs).flatMap((name) => [
    ...(Object.hasOwn(ours, name) ? [] : [name]),
    ...gaps(insideOf(theirs, name), insideOf(ours, name)).map((path) => `${name}.${path}`),
  ]);

export async function gapsInExecutable(executable: string, catalogue: Catalogue): Promise<Map<string, string[]>> {
  const { survey } = await surveyUpstream(executable, catalogue).catch((cause: Error) => {
    throw new Error(`The provider ${executable} ${cause.message}.`);
  });
  return new Map(
    catalogue.resources.map((resource) => [
      resource.type,
      gaps(survey.resources[resource.type]?.shape ?? {}, shapeOf(schemaOf(resource).block)),
    ]),
  );
}
