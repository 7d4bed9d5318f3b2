import type { Span } from "../../../grammar/ast";
import { didYouMean } from "../../../grammar/explanation";
import { CAPABILITIES } from "../../capabilities/capabilities";
import { type ReachedFunction, reachableFrom } from "../../language/flow/call-graph";
import { valueGraphOf } from "../../language/flow/value-graph";
import { sole } from "../../language/flow/values";
import type { Location } from "../../language/location";
import { type CheckedFunction, locateIn, type Module, type PlacedFunction } from "../../language/module";
import { closestName } from "../../language/suggest";
import { sameType, type Type } from "../../language/types";
import type { Project } from "../../project/project";
import { inBackticks } from "../../protocol/text";
import { changeTo, type Fix } from "../finding";
import type { Report, Rule } from "../rule";
import { type EffectRecord, effectRecordsIn } from "./framework";

export const effectNotPermitted: Rule = {
  name: "effect-not-permitted",
  summary: "A framework app builds an effect that its `policies()` omits, or that no capability serves.",
  *source(module: Module, project: Project): Iterable<Report> {
    const update = module.functionNamed("update");
    const effectType = update && module.functionNamed("init") && effectTypeOf(update);
    if (!effectType) return;
    const permitted = permittedList(module);
    for (const owner of reachableFrom([{ module, checked: update }], (file) => project.module(file))) {
      for (const effect of effectRecordsIn(owner.checked)) {
        if (!sameType(owner.checked.typeOf(effect.literal), effectType)) continue;
        if (!effect.capability) yield unserved(module, owner, effect);
        else if (permitted && !permitted.names.includes(effect.capability))
          yield omitted(module, owner, effect, permitted);
      }
    }
  },
};

/** The framework reads `update`'s result by position: the state, then the effects. */
function effectTypeOf({ signature: { result } }: CheckedFunction): Type | undefined {
  const effects = result.kind === "record" ? result.fields[1]?.type : undefined;
  return effects?.kind === "list" && effects.item.kind === "record" ? effects.item : undefined;
}

interface Permitted {
  readonly owner: PlacedFunction;
  readonly list: Span;
  readonly names: readonly string[];
}

/** Undefined when there is no `policies()`, which permits all, or when its list is not written out. */
function permittedList(module: Module): Permitted | undefined {
  const checked = module.functionNamed("policies");
  const type = checked?.signature.result;
  if (!checked || type?.kind !== "record") return undefined;
  const record = sole(valueGraphOf(checked).result);
  const field =
    record.kind === "structure" ? record.parts.find(([key]) => key === type.fields[0]?.name)?.[1] : undefined;
  const list = field && sole(field);
  if (list?.kind !== "structure" || !list.at) return undefined;
  const names = list.parts.flatMap(([, item]) => (item.kind === "text" ? item.literal.value : []));
  return names.length === list.parts.length ? { owner: { module, checked }, list: list.at, names } : undefined;
}

function omitted(app: Module, owner: ReachedFunction, effect: EffectRecord, permitted: Permitted): Report {
  const { list, names } = permitted;
  const at = list.start + 1;
  const text = `"${effect.capability}"${names.length > 0 ? ", " : ""}`;
  const place = placeIn(app, owner, effect);
  return {
    severity: "warning",
    location: place.location,
    fact: `An effect of kind \`${effect.kind.value}\` needs \`${effect.capability}\`, which \`policies()\` omits, so the cycle that returns it fails.`,
    wayOut: "Add the capability to `policies()`, or drop the effect.",
    related: [...place.related, { location: locateIn(permitted.owner, list), message: "what `policies()` permits" }],
    fixes: () => [
      {
        title: `Permit \`${effect.capability}\` in \`policies()\``,
        kind: "widening",
        edits: [{ ...locateIn(permitted.owner, { start: at, end: at }), text }],
      },
    ],
  };
}

function unserved(app: Module, owner: ReachedFunction, effect: EffectRecord): Report {
  const kinds = CAPABILITIES.flatMap(({ effectKind }) => effectKind ?? []);
  const near = closestName(effect.kind.value, kinds);
  const place = placeIn(app, owner, effect);
  const wayOut = didYouMean(near) ?? `The kinds are ${kinds.map(inBackticks).join(", ")}.`;
  return {
    severity: "warning",
    ...place,
    fact: `No capability serves an effect of kind \`${effect.kind.value}\`, so the framework drops it silently.`,
    wayOut,
    fixes: (): Fix[] => (near && owner.module === app ? [changeTo(near, place.location, `"${near}"`)] : []),
  };
}

/** An effect that a library builds is shown at the app's call into that library. */
function placeIn(
  app: Module,
  owner: ReachedFunction,
  { kind }: EffectRecord,
): { location: Location; related: NonNullable<Report["related"]> } {
  const literal = locateIn(owner, kind);
  let link = owner.module === app ? undefined : owner.through;
  while (link && link.caller.module !== app) link = link.caller.through;
  if (!link) return { location: literal, related: [] };
  return {
    location: locateIn(link.caller, link.use),
    related: [{ location: literal, message: "the effect is built here" }],
  };
}
