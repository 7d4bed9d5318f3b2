import type { FieldValue, RecordLiteral } from "../../../grammar/ast";
import type { CheckedFunction } from "../../language/module";
import { type Difference, differs } from "./difference";
import { hasEffect } from "./hazards";

/** Without a spread, the reference stores the values in the order written and ignores their names. */
export function fieldOrder(checked: CheckedFunction, literal: RecordLiteral): Difference | undefined {
  const referent = literal.base ? undefined : checked.referentOf(literal.name);
  if (referent?.kind !== "type" || referent.type.kind !== "record" || !referent.type.isWhole) return undefined;
  const { fields, positions } = referent.type;
  const index = literal.fields.findIndex(({ name }, written) => fields[written]?.name !== name.text);
  const misplaced = literal.fields[index];
  if (!misplaced) return undefined;
  const positionOf = ({ name }: FieldValue): number => positions.get(name.text) ?? 0;
  return differs(
    literal.name,
    {
      fact: `The reference stores fields in the order written, so it would put the value of \`${misplaced.name.text}\` into \`${fields[index]?.name}\`.`,
      wayOut: "Write the fields in the order of their declaration.",
    },
    {
      title: "Reorder the fields",
      isSafe: !literal.fields.some(({ value }) => hasEffect(checked, value)),
      edits: (textOf) =>
        literal.fields
          .toSorted((one, other) => positionOf(one) - positionOf(other))
          .flatMap((field, slot) => {
            const { start, end } = literal.fields[slot] ?? field;
            return start === field.start ? [] : { start, end, text: textOf(field) };
          }),
    },
  );
}
