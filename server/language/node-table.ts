/** Up to this size a search is quicker than building a Map. */
const MOST_SEARCHED = 48;

/** What is known about the nodes of one item. Most tables are never read, so writing is made cheap. */
export class NodeTable<Value> {
  private readonly nodes: object[] = [];
  private values: Value[] = [];
  private positions: Map<object, number> | undefined;

  /** Each node is added once, and all of them before the first is read. */
  add(node: object, value: Value): void {
    this.nodes.push(node);
    this.values.push(value);
  }

  replaceAll(replace: (value: Value) => Value): void {
    this.values = this.values.map(replace);
  }

  get(node: object): Value | undefined {
    if (this.nodes.length > MOST_SEARCHED) this.positions ??= new Map(this.nodes.map((each, index) => [each, index]));
    const position = this.positions ? (this.positions.get(node) ?? -1) : this.nodes.indexOf(node);
    return position < 0 ? undefined : this.values[position];
  }
}
