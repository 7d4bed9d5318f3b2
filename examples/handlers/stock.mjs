// Serves `db.query` from a JSON file. From this folder:
//   boruna run restock.ax --live --policy policy.json --handlers stock.mjs
import { readFile } from "node:fs/promises";

export default {
  // Called only after the gateway has allowed the call. The result is checked against `List<Item>`.
  async "db.query"([limit], { name, signal }) {
    if (name !== "items_below") throw new Error(`there is no query for ${name}`);
    const items = JSON.parse(await readFile(new URL("stock.json", import.meta.url), { encoding: "utf8", signal }));
    return items.filter((item) => item.count < limit);
  },
};
