// A valid source file of a given length, made of one unit of typical code over and over.
// Field and variant names are unique to each unit, since the reference resolves both by bare name.
const CAPS = ["net.fetch", "db.query", "fs.read", "llm.call", "fs.write, time.now"];
const unit = (i) => `// Order handling, unit ${i}.
type Order${i} { id_${i}: Int, customer_${i}: String, cents_${i}: Int, rush_${i}: Bool }

enum Status${i} { Open${i}, Paid${i}(Int), Refused${i}(String) }

fn discount_${i}(order: Order${i}, percent: Int) -> Order${i} requires percent >= 0 {
    let cut: Int = order.cents_${i} * percent / 100
    Order${i} { ..order, cents_${i}: order.cents_${i} - cut }
}

fn settle_${i}(order: Order${i}) -> Status${i} {
    if order.cents_${i} > ${5000 + (i % 9) * 100} && !order.rush_${i} {
        Status${i}::Refused${i}("over limit: " ++ order.customer_${i})
    } else {
        Status${i}::Paid${i}(order.cents_${i})
    }
}

fn score_${i}(status: Status${i}) -> Int {
    match status {
        Paid${i}(cents) => cents,
        Refused${i}(why) => __builtin_string_len(why),
        Open${i} => 0,
    }
}

fn total_${i}(items: List<Int>) -> Int {
    let mut sum: Int = 0
    for item in items {
        sum = sum + item * ${1 + (i % 5)}
    }
    sum
}

fn lookup_${i}(region: String) -> String !{${CAPS[i % CAPS.length]}} {
    match region {
        "eu" => "orders/eu/${i}",
        "us" => "orders/us/${i}",
        _ => "orders/other/" ++ region,
    }
}

fn process_${i}(id: Int) -> Int !{${CAPS[i % CAPS.length]}} {
    let who: String = lookup_${i}("eu")
    let cents: Int = total_${i}([120, 340, id])
    let order: Order${i} = Order${i} { id_${i}: id, customer_${i}: who, cents_${i}: cents, rush_${i}: false }
    score_${i}(settle_${i}(discount_${i}(order, ${i % 30})))
}

`;
export function longSource(lines) {
  const per = unit(0).split("\n").length - 1;
  const n = Math.floor((lines - 3) / per);
  let out = "";
  for (let i = 0; i < n; i++) out += unit(i);
  out += "// padding\n".repeat(lines - 3 - n * per);
  return (
    out +
    `fn main() -> Int !{net.fetch, db.query, fs.read, llm.call, fs.write, time.now} {\n    process_0(1) + process_${n - 1}(2)\n}\n`
  );
}
