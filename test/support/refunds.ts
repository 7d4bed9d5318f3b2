// A whole workflow as a user writes it: orders from an API, customers from a database, a verdict from a model, and a POST.

/** Each step's declarations. A function is its header and then its statements. */
export function refundSteps(shop) {
  return {
    "orders.ax": [
      "type Order { id: Int, customer: Int, cents: Int, complaint: String }",
      ["fn main() -> Result<List<Order>, String> !{net.fetch}", `json_get(net_fetch("${shop}/orders"), "/orders")`],
    ],
    "customers.ax": [
      "type Order { id: Int, customer: Int, cents: Int, complaint: String }",
      "type Customer { name: String, refunds: Int }",
      "type Claim { order: Order, customer: Option<Customer> }",
      "fn select(sql: String, id: Int) -> List<Customer> !{db.query} {}",
      [
        "fn main(orders: List<Order>) -> List<Claim> !{db.query}",
        'let sql = "select name, refunds from customers where id = $1"',
        "let mut claims = []",
        "for order in orders { let customer = list_head(select(sql, order.customer)) claims = list_push(claims, Claim { order: order, customer: customer }) }",
        "claims",
      ],
    ],
    "judge.ax": [
      "type Order { id: Int, cents: Int, complaint: String }",
      "type Customer { refunds: Int }",
      "type Claim { order: Order, customer: Option<Customer> }",
      "enum Verdict { Refund, Hold }",
      "fn judge(prompt: String, model: String) -> Verdict !{llm.call} {}",
      [
        "fn main(claims: List<Claim>) -> List<Order> !{llm.call}",
        "let mut due = []",
        'for claim in claims { if judge("Judge: " ++ json_encode(claim), "box/small") == Verdict::Refund { due = list_push(due, claim.order) } }',
        "due",
      ],
    ],
    "pay.ax": [
      "type Refund { id: Int, cents: Int }",
      ["fn main(due: List<Refund>) -> String !{net.fetch}", `net_request("${shop}/refunds", "POST", json_encode(due))`],
    ],
  };
}

export const sourceOf = (declarations) =>
  declarations
    .map((each) => (Array.isArray(each) ? `${each[0]} {\n${each.slice(1).join("\n")}\n}\n` : `${each}\n`))
    .join("");

export const ORDERS = [
  { id: 1, customer: 7, cents: 4900, complaint: "It never came.", channel: "web" },
  { id: 2, customer: 8, cents: 900, complaint: "I changed my mind." },
];

export const REFUND_FILES = {
  "workflow.json": {
    name: "refunds",
    steps: [
      { id: "orders", source: "orders.ax", capabilities: ["net.fetch"] },
      { id: "customers", source: "customers.ax", capabilities: ["db.query"], inputs: { orders: "orders.result" } },
      { id: "judge", source: "judge.ax", capabilities: ["llm.call"], inputs: { claims: "customers.result" } },
      { id: "pay", source: "pay.ax", capabilities: ["net.fetch"], inputs: { due: "judge.result" } },
    ],
  },
  "policy.json": { default_allow: true },
  "demo.json": { "net.fetch": [{ args: ["https://shop.example.com/orders"], result: { orders: ORDERS } }] },
};
