import { builders } from "prettier/doc";
import type {
  Arm,
  Block,
  Expression,
  FieldValue,
  If,
  MapLiteral,
  Pattern,
  RecordLiteral,
  Statement,
  TypedName,
  TypeNode,
} from "../ast";
import { lines, list, operatorChain, spaced, tightList } from "./layouts";
import type { Doc, TokenStream } from "./token-stream";

const { group } = builders;

/** The block of a function, a branch or a loop, with the space before it. */
export function printBody(tokens: TokenStream, block: Block): Doc {
  return [tokens.gap(" "), printBlock(tokens, block)];
}

/** An expression after a keyword or a sign, with the space before it. */
export function printValue(tokens: TokenStream, value: Expression): Doc {
  return spaced(tokens, () => print(tokens, value));
}

function printBlock(tokens: TokenStream, block: Block): Doc {
  return lines(tokens, block.statements, (statement) => print(tokens, statement));
}

function print(tokens: TokenStream, node: Statement): Doc {
  const printPart = (part: Expression): Doc => print(tokens, part);
  switch (node.kind) {
    case "let": {
      const head = [tokens.take(), node.isMutable ? tokens.take(" ") : "", tokens.take(" ")];
      const { type } = node;
      const annotation = type ? [tokens.take(), spaced(tokens, () => printType(tokens, type))] : "";
      return [head, annotation, tokens.take(" "), printValue(tokens, node.value)];
    }
    case "assignment":
      return [tokens.take(), tokens.take(" "), printValue(tokens, node.value)];
    case "return":
    case "emit":
      return [tokens.take(), node.value ? printValue(tokens, node.value) : ""];
    case "while":
      return [tokens.take(), printValue(tokens, node.condition), printBody(tokens, node.body)];
    case "for":
      return [
        tokens.take(),
        tokens.take(" "),
        tokens.take(" "),
        printValue(tokens, node.list),
        printBody(tokens, node.body),
      ];
    case "wrap":
      return [tokens.take(), list(tokens, [node.value], printPart)];
    case "list":
      return list(tokens, node.items, printPart, { endsInComma: true, isFilled: node.items.every(isNumber) });
    case "map":
      return list(tokens, node.entries, (entry) => printEntry(tokens, entry), { endsInComma: true, isMap: true });
    case "record-literal":
      return printRecord(tokens, node);
    case "variant-literal":
      return [tokens.take(), tokens.take(), tokens.take(), node.payload ? list(tokens, [node.payload], printPart) : ""];
    case "unary":
      return [tokens.take(), printPart(node.operand)];
    case "chain":
      return operatorChain(tokens, node, printPart);
    case "call":
      return [printPart(node.callee), list(tokens, node.arguments, printPart)];
    case "field":
      return [printPart(node.record), tokens.take(), tokens.take()];
    case "if":
      return printIf(tokens, node);
    case "match":
      return group([
        [tokens.take(), printValue(tokens, node.subject), tokens.gap(" ")],
        lines(tokens, node.arms, (arm) => printArm(tokens, arm)),
      ]);
    case "block":
      // On its own, `{}` is most often a Map.
      return node.statements.length === 0 && !tokens.opensLine ? list(tokens, [], printPart) : printBlock(tokens, node);
    case "parenthesized":
      return tightList(tokens, [node.inner], printPart);
    case "spawn":
      return [tokens.take(), printValue(tokens, node.target)];
    case "send":
      return [tokens.take(), printValue(tokens, node.target), printValue(tokens, node.message)];
    default:
      return printWord(tokens);
  }
}

function printEntry(tokens: TokenStream, { key, value }: MapLiteral["entries"][number]): Doc {
  return [print(tokens, key), tokens.take(), printValue(tokens, value)];
}

function printRecord(tokens: TokenStream, { base, fields }: RecordLiteral): Doc {
  const printMember = (member: Expression | FieldValue): Doc =>
    "kind" in member
      ? [tokens.take(), print(tokens, member)]
      : [tokens.take(), tokens.take(), printValue(tokens, member.value)];
  const members = base ? [base, ...fields] : fields;
  return [
    tokens.take(),
    spaced(tokens, () => list(tokens, members, printMember, { isPadded: true, endsInComma: true })),
  ];
}

function printIf(tokens: TokenStream, { branches, otherwise }: If): Doc {
  const printElse = (): Doc => [tokens.gap(" "), tokens.take()];
  const docs = branches.map(({ condition, body }, index) => [
    index === 0 ? tokens.take() : [printElse(), tokens.take(" ")],
    printValue(tokens, condition),
    printBody(tokens, body),
  ]);
  return group([docs, otherwise ? [printElse(), printBody(tokens, otherwise)] : ""]);
}

function printArm(tokens: TokenStream, { pattern, body }: Arm): Doc {
  const head = [printPattern(tokens, pattern), tokens.take(" ")];
  return [head, spaced(tokens, () => (body.kind === "block" ? printBlock(tokens, body) : print(tokens, body))), ","];
}

function printPattern(tokens: TokenStream, pattern: Pattern): Doc {
  const printInner = (inner: Pattern): Doc => tightList(tokens, [inner], () => printPattern(tokens, inner));
  if (pattern.kind === "wrap-pattern") return [tokens.take(), printInner(pattern.inner)];
  if (pattern.kind !== "variant-pattern") return printWord(tokens);
  const qualifier = pattern.enumName ? [tokens.take(), tokens.take()] : "";
  return [qualifier, tokens.take(), pattern.payload ? printInner(pattern.payload) : ""];
}

/** A name, a keyword or a literal, spelled as in the source. `()` and a number with its minus are two tokens. */
function printWord(tokens: TokenStream): Doc {
  const first = tokens.take();
  return tokens.lastText === "(" || tokens.lastText === "-" ? [first, tokens.take()] : first;
}

function isNumber(item: Expression): boolean {
  const { kind } = item.kind === "unary" ? item.operand : item;
  return kind === "int" || kind === "float";
}

export function printType(tokens: TokenStream, type: TypeNode): Doc {
  const print = (part: TypeNode): Doc => printType(tokens, part);
  const name = tokens.take();
  if (type.kind === "function-type") {
    return [
      name,
      tightList(tokens, type.parameters, print),
      tokens.take(" "),
      spaced(tokens, () => print(type.result)),
    ];
  }
  return type.kind === "named-type" && type.arguments.length > 0
    ? [name, tightList(tokens, type.arguments, print)]
    : name;
}

export function printTypedName(tokens: TokenStream, { type }: TypedName): Doc {
  return [tokens.take(), tokens.take(), spaced(tokens, () => printType(tokens, type))];
}
