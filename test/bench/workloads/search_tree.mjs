function insert(node, key) {
  if (node === null) return { key, left: null, right: null };
  return key < node.key
    ? { key: node.key, left: insert(node.left, key), right: node.right }
    : { key: node.key, left: node.left, right: insert(node.right, key) };
}
const weight = (node, depth) => (node ? depth + weight(node.left, depth + 1) + weight(node.right, depth + 1) : 0);
export function main() {
  let seed = 11;
  let total = 0;
  for (let round = 0; round < 1000; round++) {
    let tree = null;
    for (let i = 0; i < 40; i++) {
      seed = (seed * 75 + 74) % 65537;
      tree = insert(tree, seed);
    }
    total += weight(tree, 1);
  }
  return total;
}
