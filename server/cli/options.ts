import { Option } from "commander";

export function policyOption(): Option {
  return new Option("-p, --policy <policy>", "allow-all, deny-all, default, or a policy file");
}

export function jsonOption(): Option {
  return new Option("--json", "print JSON");
}
