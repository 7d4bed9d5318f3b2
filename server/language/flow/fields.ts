import { jsonKeyOf } from "../data-types";
import { isDeclared, type Type, variantsOf } from "../types";
import { ITEM, ITSELF, type Key, MAP_KEY, type Path, shortened, splitPath, WHOLE } from "./values";

/** The part of an answer that a flow carries. */
export interface Field {
  /** The column or the innermost JSON key; `*` for any part of the answer, and null for its mere shape. */
  readonly name: string | null;
  /** Every key on the way there, the innermost last. */
  readonly keys: readonly string[];
  /** Whether it is a String. */
  readonly isText: boolean;
  /** Set where a recursive type comes round again, so that the field stands for all below it. */
  readonly isRepeated?: boolean;
}

export const SHAPE: Field = { name: null, keys: [], isText: false };
export const ANY_FIELD: Field = { name: "*", keys: [], isText: true };

// A String has no parts, so a path into one says how it is read later on.

/** As JSON. The keys of the JSON follow. */
const AS_JSON: Path = "{}/";
/** Ends a path of JSON keys that stands for all below them. No key is spelled like this. */
const AND_BELOW: Path = "%/";
/** Only for whether it fits a type. What that type asks for follows, as one key. */
const AS_FIT: Path = "{?}";
/** As the start of a URL, up to the end of its host. */
export const AS_HOST: Path = "[host]/";

const MAX_JSON_KEYS = 10;

/** The path into a JSON text that stands for the field. */
export function jsonPathOf({ name, keys, isRepeated }: Field): Path {
  if (name === "*") return ITSELF;
  const path = AS_JSON + keys.map((key) => `${spelled(key)}/`).join("");
  return shortened(isRepeated ? path + AND_BELOW : path, MAX_JSON_KEYS);
}

function jsonKeysIn(path: Path): string[] | undefined {
  if (path.startsWith(AS_FIT)) return [];
  if (!path.startsWith(AS_JSON) || path.endsWith(WHOLE)) return undefined;
  const keys = path.split("/").slice(1, path.endsWith(AND_BELOW) ? -2 : -1);
  return keys.map(unspelled);
}

function spelled(key: string): string {
  return key.replace(/[%/*]/g, (each) => `%${each.charCodeAt(0)};`);
}

function unspelled(key: string): string {
  return key.replace(/%(\d+);/g, (_, code) => String.fromCharCode(Number(code)));
}

/** The keys and the kind of each value that a type asks of a JSON text. Null where they cannot be listed. */
type Fit = readonly (readonly [readonly string[], Type["kind"]])[] | null;

/** The path into a JSON text that stands for whether it has a value of that type below those keys. */
export function fitOf(type: Type, outer: readonly string[]): Path {
  const places = placesAt(type, WHOLE);
  const isListed = places.every(({ isOpaque, isRepeated, isInMap }) => !isOpaque && !isRepeated && !isInMap);
  const fit: Fit = isListed ? places.map((place) => [[...outer, ...place.keys], place.type.kind]) : null;
  return `${AS_FIT}${spelled(JSON.stringify(fit))}/`;
}

/** The paths into a value of that type that a path into its JSON stands for. */
export function pathsEncodedAt(type: Type, path: Path): Path[] {
  if (!path.startsWith(AS_FIT)) {
    const keys = path.endsWith(AND_BELOW) ? undefined : jsonKeysIn(path);
    return keys ? pathsUnder(type, keys, undefined) : [WHOLE];
  }
  const fit: Fit = JSON.parse(unspelled(path.slice(AS_FIT.length, -1)));
  return fit ? [...new Set(fit.flatMap(([keys, kind]) => pathsUnder(type, keys, kind)))] : [WHOLE];
}

/** The lists and options on the way to the keys, and what is there, unless it is of the kind that surely fits. */
function pathsUnder(root: Type, keys: readonly string[], fitting: Type["kind"] | undefined): Path[] {
  const paths: Path[] = [];
  let [type, path, depth] = [root, ITSELF, 0];
  for (;;) {
    if (type.kind === "record") {
      const key = keys[depth++];
      const field = type.fields.find(({ name }) => jsonKeyOf(name) === key);
      if (!field) return paths;
      [type, path] = [field.type, `${path}${field.name}/`];
    } else if (type.kind === "list" || type.kind === "option") {
      paths.push(path);
      [type, path] = type.kind === "list" ? [type.item, `${path}${ITEM}/`] : [type.value, `${path}Some/`];
    } else {
      const surelyFits = type.kind === fitting && membersOf(type).length === 0 && !isDeclared(type);
      return surelyFits ? paths : [...paths, path + WHOLE];
    }
  }
}

/** The keys of an RFC 6901 pointer, less those that may be indexes. */
export function keysOfPointer(pointer: string): string[] {
  const keys = pointer.split("/").slice(1);
  return keys.filter((key) => !/^\d+$/.test(key)).map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** The fields that a path stands for, in a value that arrived as JSON or as rows below the keys in `outer`. */
export function fieldsAt(type: Type, path: Path, outer: readonly string[] = []): Field[] {
  return placesAt(type, path).map((place): Field => {
    // What lies below a repeated type has the keys that were found above it.
    const { isRepeated } = place;
    const { kind } = place.type;
    const isText = kind === "string" || place.isOpaque;
    const inner = kind === "string" ? jsonKeysIn(place.rest) : undefined;
    const keys = [...outer, ...place.keys, ...(inner ?? [])];
    const isShape = inner !== undefined || kind === "list" || kind === "map" || kind === "option" || kind === "result";
    const isAny = place.isOpaque || place.isInMap || (keys.length === 0 && !isShape);
    return isAny ? { ...ANY_FIELD, isText } : { name: keys.at(-1) ?? null, keys, isText, isRepeated };
  });
}

/** The same path without a `*`, as far as the type can be spelled out. A value that crosses to this type loses all else. */
export function pathsAt(type: Type, path: Path): { path: Path; isText: boolean }[] {
  return placesAt(type, path).map((place) => {
    const isCut = place.isOpaque || place.isRepeated;
    return { path: place.path + (isCut ? WHOLE : place.rest), isText: isCut || place.type.kind === "string" };
  });
}

interface Place {
  readonly type: Type;
  readonly path: Path;
  /** What is left of the path that was asked for. */
  readonly rest: Path;
  readonly keys: readonly string[];
  /** A map's keys are data, so any of them may be the field. */
  readonly isInMap: boolean;
  /** The declared types around it. */
  readonly around: readonly Type[];
  readonly isRepeated: boolean;
  readonly isOpaque: boolean;
}

/** Types that share their parts have exponentially many places. */
const MAX_PLACES = 2000;

function placesAt(type: Type, path: Path): Place[] {
  const pending: Place[] = [
    { type, path: ITSELF, rest: path, keys: [], isInMap: false, around: [], isRepeated: false, isOpaque: false },
  ];
  const places: Place[] = [];
  for (const place of pending) {
    const { rest, around } = place;
    const members = membersOf(place.type);
    const [key, inner] = splitPath(rest) ?? [undefined, rest];
    if (place.type.kind === "unknown" || pending.length > MAX_PLACES) places.push({ ...place, isOpaque: true });
    else if (rest === WHOLE && around.includes(place.type)) places.push({ ...place, isRepeated: true });
    else if (members.length === 0) places.push({ ...place, rest: rest === WHOLE ? ITSELF : rest });
    else {
      if (key === undefined && place.type.kind !== "record") places.push({ ...place, rest: ITSELF });
      for (const [name, member] of members.filter(([each]) => each === key || rest === WHOLE)) {
        pending.push({
          ...place,
          type: member,
          path: `${place.path}${name}/`,
          rest: inner,
          keys: isDeclared(place.type) || place.type.kind === "result" ? [...place.keys, jsonKeyOf(name)] : place.keys,
          isInMap: place.isInMap || place.type.kind === "map",
          around: isDeclared(place.type) && rest === WHOLE ? [...around, place.type] : around,
        });
      }
    }
  }
  return places;
}

function membersOf(type: Type): (readonly [Key, Type])[] {
  if (type.kind === "record") return type.fields.map((field) => [field.name, field.type]);
  if (type.kind === "list") return [[ITEM, type.item]];
  if (type.kind === "map") {
    return [
      [ITEM, type.value],
      [MAP_KEY, { kind: "string" }],
    ];
  }
  return (variantsOf(type) ?? []).flatMap(({ name, payload }) => (payload ? [[name, payload] as const] : []));
}
