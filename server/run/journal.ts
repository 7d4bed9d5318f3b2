import { showValue } from "../vm/convert/show";
import { toMcpJson, toTaggedJson } from "../vm/convert/tagged";
import type { TypedValue } from "../vm/values/value";
import { ValueError } from "../vm/values/value";
import { type DemoStarter, demoStarter } from "./demo/demo-starter";
import type { Detail } from "./hooks";

const EVERYTHING: Detail = {
  json: "tagged",
  maxCalls: Number.POSITIVE_INFINITY,
  maxOutputLines: 100_000,
  maxShownLength: Number.POSITIVE_INFINITY,
  maxCharacters: Number.POSITIVE_INFINITY,
  hasDemoStarter: false,
};

/** What one run says about itself, and how much more its outcome may hold. */
export class Journal {
  readonly detail: Detail;
  readonly notes = new Set<string>();
  readonly starter: DemoStarter | undefined;
  usedDemoFile = false;
  private room: number;

  constructor(detail: Partial<Detail> = {}) {
    this.detail = { ...EVERYTHING, ...detail };
    this.room = this.detail.maxCharacters;
    this.starter = this.detail.hasDemoStarter ? demoStarter() : undefined;
  }

  get isFull(): boolean {
    return this.room <= 0;
  }

  keep(text: string): string {
    this.room -= text.length;
    return text;
  }

  show(value: TypedValue, maxLength: number = this.detail.maxShownLength): string {
    return this.keep(showValue(value, maxLength));
  }

  /** Undefined if no JSON is wanted, or if it is too large. */
  json(value: TypedValue): string | undefined {
    if (this.detail.json === "none") return undefined;
    try {
      const text = this.detail.json === "mcp" ? toMcpJson(value) : toTaggedJson(value);
      if (text.length <= this.room) return this.keep(text);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
    }
    this.notes.add("A value was too large to report as JSON, and `null` stands in its place.");
    return undefined;
  }
}
