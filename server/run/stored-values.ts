// How a journal holds values. Fields and variants go by name, so a value still means the same after its type was
// edited, and every number is exact even though `JSON.parse` reads it.
import type { FileId } from "../language/location";
import { NO_PAYLOAD, type TypeEntry } from "../vm/bytecode";
import { build, type PlainKind } from "../vm/convert/build";
import { type Layout, layoutOf } from "../vm/convert/layout";
import { PlainSource } from "../vm/convert/plain";
import { toJson } from "../vm/convert/tagged";
import { ValueWriter } from "../vm/convert/write";
import { HandlerFailure } from "../vm/handlers";
import { linkTypes } from "../vm/link";
import { Fault } from "../vm/run-error";
import type { ValueType } from "../vm/value-type";
import { type Int, intOf } from "../vm/values/int";
import { decode, type Text } from "../vm/values/text";
import type { FunctionValue, TypedValue } from "../vm/values/value";
import type { StoredFault, StoredType } from "./state";

export function toStoredJson(value: TypedValue): string {
  return toJson(value, STORED);
}

/** Takes the parsed JSON. Throws a `ValueError` if it does not have the type. */
export function fromStored(json: unknown, type: ValueType): TypedValue {
  return build(new StoredSource(json), type);
}

export function storeType(root: ValueType): StoredType {
  const indices = new Map([[root, 0]]);
  const indexOf = (type: ValueType | undefined): number => {
    if (type && !indices.has(type)) indices.set(type, indices.size);
    return type ? (indices.get(type) as number) : NO_PAYLOAD;
  };
  const stored: StoredType[number][] = [];
  for (const type of indices.keys()) {
    const { kind, names } = layoutOf(type);
    const parts = partsOf(type).map(indexOf);
    const declared = "id" in type ? ([type.name, names, type.id] as const) : undefined;
    stored.push({ kind, ...(parts.length > 0 && { parts }), ...(declared && { declared }) });
  }
  return stored;
}

/** A function inside a value comes back as its name. */
export function restoreType(stored: StoredType, isRootFunction = false): ValueType {
  const entries = stored.map(({ kind, parts = [], declared }, index) => {
    const [name, partNames, id] = declared ?? [];
    const isName = kind === "function" && !(isRootFunction && index === 0);
    return { kind: isName ? "string" : kind, parts, name, partNames, id, file: "" as FileId } as TypeEntry;
  });
  return linkTypes(entries)[0] as ValueType;
}

function partsOf(type: ValueType): readonly (ValueType | undefined)[] {
  if (type.kind === "function") return [...type.parameters, type.result];
  return type.kind === "option" ? [type.value] : layoutOf(type).parts.map((part) => part?.type);
}

/** The plain form of the manual, except that a number which JSON cannot hold is a string. */
const STORED = new ValueWriter({
  separator: ",",
  simple(value, kind) {
    if (kind === "string") return JSON.stringify(decode(value as Text));
    if (kind === "function") return JSON.stringify((value as FunctionValue).name);
    if (kind === "int" || kind === "float")
      return Object.is(value, -0) ? "-0" : Number.isFinite(value) ? String(value) : `"${value}"`;
    return kind === "bool" || kind === "actor" ? String(value) : "null";
  },
  brackets({ kind, names, parts, isNullable }, tag) {
    if (kind === "list" || kind === "map" || kind === "record") return kind === "list" ? ["[", "]"] : ["{", "}"];
    if (!parts[tag]) return [kind === "option" ? "null" : `"${names[tag]}"`, ""];
    return isNullable ? ["", ""] : [`{"${names[tag]}":`, "}"];
  },
  fieldLabel: ({ names }, index) => `"${names[index]}":`,
  keyLabel: (key) => `${JSON.stringify(decode(key))}:`,
});

class StoredSource extends PlainSource {
  override peek(layout: Layout): PlainKind {
    const spelling = layout.kind === "int" ? /^-?\d{16,19}$/ : layout.kind === "float" && /^(-?Infinity|NaN)$/;
    return typeof this.current === "string" && spelling && spelling.test(this.current) ? "number" : super.peek(layout);
  }

  override int(): Int | undefined {
    return typeof this.current === "string" ? intOf(BigInt(this.current)) : super.int();
  }
}

export function storeFault({ kind, message, summary, denial, cause }: Fault, isInDoubt: boolean): StoredFault {
  const ownSummary = cause instanceof HandlerFailure ? cause.details.summary : undefined;
  const reason = cause instanceof Error ? ([cause.message, ownSummary ?? null] as const) : undefined;
  return { kind, message, summary, reason, denial, isInDoubt: isInDoubt || undefined };
}

export function restoreFault({ kind, message, summary, reason, denial }: StoredFault): Fault {
  const cause = reason && new HandlerFailure("CapabilityFailed", reason[0], { summary: reason[1] ?? undefined });
  return Object.assign(new Fault(kind, message, denial), { summary, cause });
}
