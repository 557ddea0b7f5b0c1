// Finds in a plan the template that a link names, also while that link is not known.
import {
  type Attributes,
  asList,
  asObject,
  asText,
  at,
  type JsonObject,
  type Path,
  showPath,
  startsWith,
} from "../core/value.ts";
import type { Difference } from "../parts/group/action.ts";
import {
  FROM_TEMPLATE,
  keyOfTemplate,
  TEMPLATES,
  type TemplateUse,
  templateKey,
  withoutUniqueId,
} from "../provider/incumbent/neighbours.ts";
import { differenceOfTemplates } from "../provider/incumbent/template-values.ts";
import { withUnknowns } from "../provider/plan-values.ts";
import type { PlannedChange, Reading } from "./change.ts";
import { isComputedByConfig } from "./configuration.ts";
import { blockOf, tracerOf } from "./references.ts";

const REQUIRED = ["disk", "network_interface"];

/** Whether the config is why a value of a new template is unknown. The server leaves many unknown too. */
function isOpenIn(change: PlannedChange): (path: Path) => boolean {
  const { replacePaths, expressions } = change;
  const causes = new Set(replacePaths.map(showPath));
  return (path) => {
    const mayBeCause = replacePaths.length === 0 || replacePaths.some((cause) => startsWith(path, cause));
    // The plan omits the expressions of a `dynamic` block, which shows where a block is required. Without causes
    // either, nothing tells the two apart.
    const isDynamic = replacePaths.length === 0 && REQUIRED.some((name) => name === path[0] && !at(expressions, name));
    return causes.has(showPath(path)) || isDynamic || (mayBeCause && isComputedByConfig(change, path));
  };
}

/** The key that a new template will have, if its config names it. */
function comingKey({ type, after }: PlannedChange): string | undefined {
  const [name, project, region] = [asText(after?.name), asText(after?.project), asText(after?.region)];
  return name
    ? templateKey(`${type.includes("region") ? `regions/${region}` : "global"}/instanceTemplates/${name}`, project)
    : undefined;
}

export class Templates {
  private readonly existing = new Map<string, Attributes>();
  /** The changes that make a template: by address, by block, by the key that it will have, and by the one it replaces. */
  private readonly byAddress = new Map<string, PlannedChange>();
  private readonly byBlock = new Map<string, PlannedChange[]>();
  private readonly byKey = new Map<string, PlannedChange>();
  private readonly successors = new Map<string, PlannedChange>();
  private readonly differences = new Map<string, Difference>();
  private readonly trace: ReturnType<typeof tracerOf>;

  constructor(plan: JsonObject, { objects, changes }: Reading) {
    for (const { type, values } of objects.toSorted((a, b) => Number(b.isData) - Number(a.isData))) {
      if (TEMPLATES.includes(type)) this.existing.set(keyOfTemplate(values), asObject(withUnknowns(values, undefined)));
    }
    for (const change of changes) {
      if (!TEMPLATES.includes(change.type)) continue;
      const { address, before, steps } = change;
      if (before) this.existing.set(keyOfTemplate(before), before);
      if (!steps.includes("create")) continue;
      const [block, key] = [blockOf(address), comingKey(change)];
      if (!this.byBlock.get(block)?.push(change)) this.byBlock.set(block, [change]);
      this.byAddress.set(address, change);
      if (key) this.byKey.set(key, change);
      if (before) this.successors.set(keyOfTemplate(before), change);
    }
    this.trace = tracerOf(plan, (address) =>
      this.byAddress.has(address) ? address : this.byBlock.has(blockOf(address)) ? blockOf(address) : undefined,
    );
  }

  /** As it is before the plan. A link with a unique id may mean an earlier template of the same name. */
  contentsOf(key: string): Attributes | undefined {
    const [template, id] = [this.existing.get(withoutUniqueId(key)), /\?uniqueId=(\d+)/.exec(key)?.[1]];
    return id && template?.numeric_id && template.numeric_id !== id ? undefined : template;
  }

  differenceOf(user: PlannedChange, from: string, to: TemplateUse): Difference | undefined {
    const before = this.contentsOf(from);
    const maker = to.key ? this.byKey.get(to.key) : this.makerFor(user, to.forerunners ?? [from], to.index);
    const after = maker?.after ?? this.contentsOf(to.key ?? "");
    if (!before || !after) return undefined;
    // Many groups and VMs may share one template.
    const pair = `${from} ${maker?.address ?? to.key}`;
    const difference =
      this.differences.get(pair) ?? differenceOfTemplates(before, after, maker ? isOpenIn(maker) : () => true);
    this.differences.set(pair, difference);
    return difference;
  }

  private makerFor(
    { address, type, expressions, after, preview }: PlannedChange,
    forerunners: string[],
    index: number,
  ) {
    const replaced = forerunners.flatMap((key) => this.successors.get(withoutUniqueId(key)) ?? []);
    const successor = replaced.length === 1 ? replaced[0] : undefined;
    // A preview has no expressions to follow, so only a lone new template is sure to be the one.
    if (preview) return this.byAddress.size === 1 ? successor : undefined;
    // Beside a `dynamic` block, the plan's blocks are not numbered as the values are.
    const isStatic = asList(expressions.version).length === asList(after?.version).length;
    const version = isStatic ? at(expressions, "version", index, "instance_template") : undefined;
    const { found, isGuess } = this.trace(
      address,
      type === FROM_TEMPLATE ? expressions.source_instance_template : version,
    );
    const [target, other] = found;
    if (!target || other) return undefined;
    const exact = this.byAddress.get(target);
    const candidates = exact ? [exact] : (this.byBlock.get(target) ?? []);
    if (candidates.length === 1 && !isGuess) return candidates[0];
    // The plan does not show the value of an index such as `each.key`, so it is taken to be what it was.
    return successor && (successor === exact || (!exact && blockOf(successor.address) === target))
      ? successor
      : undefined;
  }
}
