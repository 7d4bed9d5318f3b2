// The gateway's work, for the twins that call a capability: policy lookup, usage count, two log events per call.
const policy = { rules: new Map(), defaultAllow: true };
const usage = new Map();
const log = [];
const handlers = { "step.input": () => "" };
export function call(capability, args) {
  const rule = policy.rules.get(capability);
  if (!(rule ? rule.allow : policy.defaultAllow)) throw new Error(`denied: ${capability}`);
  const count = (usage.get(capability) ?? 0) + 1;
  usage.set(capability, count);
  if (rule?.budget && count > rule.budget) throw new Error(`over budget: ${capability}`);
  log.push({ kind: "call", capability, args });
  const result = handlers[capability](...args);
  log.push({ kind: "result", capability, result });
  return result;
}
