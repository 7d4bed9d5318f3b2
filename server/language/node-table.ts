/** Up to this length a search is quicker than building a Map. */
const MOST_SEARCHED = 96;

/** What is known about the nodes of one item. Most tables are never read, so writing is made cheap and they are kept small. */
export class NodeTable<Value extends object> {
  /** Nodes and their values in turn. No value is a node. */
  private entries: object[] = [];
  private index: Map<object, Value> | undefined;

  /** Each node is added once, and all of them before the first is read. */
  add(node: object, value: Value): void {
    this.entries.push(node, value);
  }

  replaceAll(replace: (value: Value) => Value): void {
    for (let at = 1; at < this.entries.length; at += 2) this.entries[at] = replace(this.entries[at] as Value);
  }

  trim(): this {
    this.entries = this.entries.slice();
    return this;
  }

  get(node: object): Value | undefined {
    const { entries } = this;
    if (entries.length <= MOST_SEARCHED) {
      const at = entries.indexOf(node);
      return at < 0 ? undefined : (entries[at + 1] as Value);
    }
    if (!this.index) {
      this.index = new Map();
      for (let at = 0; at < entries.length; at += 2) this.index.set(entries[at] as object, entries[at + 1] as Value);
    }
    return this.index.get(node);
  }
}
