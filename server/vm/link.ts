import type { Location } from "../language/location";
import { type Effect, type FunctionCode, NO_PAYLOAD, type Program, type Site, type TypeEntry } from "./bytecode";
import type { CapabilitySite } from "./handlers";
import { type Fault, type RunError, retryClassOf } from "./run-error";
import type { FunctionValueType, ValueType } from "./value-type";

/** A program with its tables turned into the objects that handlers, logs and errors refer to. */
export interface LinkedProgram {
  readonly program: Program;
  readonly types: readonly ValueType[];
  /** The place in the source of each site. */
  readonly locations: readonly Location[];
  /** What a handler is told about each effect. */
  readonly capabilitySites: readonly CapabilitySite[];
}

export function link(program: Program): LinkedProgram {
  const types = linkTypes(program.types);
  const locations = program.sites.map((_, site) => locationOf(program, site));
  const capabilitySites = program.effects.map(({ capability, origin, name, parameters, result, site }) => ({
    capability,
    origin,
    name,
    parameters: parameters.map((index) => types[index] as ValueType),
    result: types[result] as ValueType,
    location: locations[site] as Location,
  }));
  return { program, types, locations, capabilitySites };
}

/** Every place that can pass the gateway when the program runs. */
export function capabilitySitesOf(program: Program): readonly CapabilitySite[] {
  return link(program).capabilitySites;
}

/** The parameters and the result of the function that a run calls. */
export function entryTypeOf({ types, functions, entry }: Program): FunctionValueType {
  return linkTypes(types)[(functions[entry] as FunctionCode).type] as FunctionValueType;
}

/** The entry function's parameters, by name. */
export function parameterTypesOf(program: Program): Map<string, ValueType> {
  const types = program.inputs.length > 0 ? entryTypeOf(program).parameters : [];
  return new Map(program.inputs.map(({ name }, index) => [name, types[index] as ValueType]));
}

/** Where the entry function names its parameter at that index. */
export function inputLocation(program: Program, index: number): Location {
  const { effect } = program.inputs[index] as Program["inputs"][number];
  return locationOf(program, (program.effects[effect] as Effect).site);
}

function locationOf(program: Program, site: number): Location {
  const { start, end } = program.sites[site] as Site;
  return { file: functionAt(program, site).file, start, end };
}

export function functionAt(program: Program, site: number): FunctionCode {
  return program.functions[(program.sites[site] as Site).function] as FunctionCode;
}

export function declarationOf({ file, span }: FunctionCode): Location {
  return { file, start: span.start, end: span.end };
}

/** Types may refer to themselves, so all exist before any is filled in. */
export function linkTypes(entries: readonly TypeEntry[]): ValueType[] {
  const types = entries.map(() => ({}) as ValueType);
  for (const [index, entry] of entries.entries()) Object.assign(types[index] as ValueType, linkType(entry, types));
  return types;
}

function linkType(entry: TypeEntry, types: readonly ValueType[]): ValueType {
  const part = (index: number): ValueType => types[entry.parts.at(index) as number] as ValueType;
  switch (entry.kind) {
    case "list":
      return { kind: "list", item: part(0) };
    case "option":
    case "map":
      return { kind: entry.kind, value: part(0) };
    case "result":
      return { kind: "result", ok: part(0), error: part(1) };
    case "function":
      return {
        kind: "function",
        parameters: entry.parts.slice(0, -1).map((_, index) => part(index)),
        result: part(-1),
      };
    case "record":
    case "enum": {
      const { name, file, id, parts, partNames } = entry;
      const positions = new Map(partNames.map((partName, index) => [partName, index]));
      const declared = { name, file, id, identity: String(id), positions, isWhole: true };
      if (entry.kind === "record") {
        return { ...declared, kind: "record", fields: partNames.map((name, index) => ({ name, type: part(index) })) };
      }
      const payload = (index: number): ValueType | undefined => (parts[index] === NO_PAYLOAD ? undefined : part(index));
      return {
        ...declared,
        kind: "enum",
        variants: partNames.map((name, index) => ({ name, payload: payload(index) })),
      };
    }
    default:
      return { kind: entry.kind };
  }
}

/** `sites` are those of the frames, innermost first. An actor that fails as it starts has none, but has its function. */
export function describeFault(
  { kind, message, summary, denial, location }: Fault,
  sites: readonly number[],
  actorFunction: number,
  { program, locations }: LinkedProgram,
): RunError {
  const stack = sites.map((site) => ({
    function: functionAt(program, site).name,
    location: locations[site] as Location,
  }));
  return {
    kind,
    message,
    summary,
    location: location ?? stack[0]?.location ?? declarationOf(program.functions[actorFunction] as FunctionCode),
    stack,
    retryClass: retryClassOf(kind),
    denial,
  };
}
