import { HTTP_METHODS } from "../../capabilities/net-policy";
import {
  arrayOf,
  BOOLEAN,
  CAPABILITY,
  COUNT,
  type Format,
  NON_EMPTY_TEXT,
  recordOf,
  type Shape,
  TEXT,
} from "../json/shape";
import { DENY_FLOWS } from "./deny-flows";

const LIMIT: Shape = { type: "integer", least: 1 };

export const POLICY_FORMAT: Format = {
  title: "policy",
  isStrict: true,
  version: { key: "schema_version", known: [1] },
  shape: recordOf({
    schema_version: { shape: COUNT, isNullable: true, doc: "The version of this format: 1." },
    default_allow: { shape: BOOLEAN, doc: "Whether a capability without a rule is allowed. By default it is not." },
    rules: {
      doc: "The verdict for each capability, by its full name.",
      shape: {
        type: "map",
        keys: CAPABILITY,
        values: recordOf({
          allow: { shape: BOOLEAN, required: "always", doc: "Whether the capability may be used." },
          budget: {
            shape: COUNT,
            required: "always",
            usualValue: 0,
            doc: "The most calls in one run. 0 is unlimited.",
          },
        }),
      },
    },
    net_policy: {
      isNullable: true,
      doc: "Limits on `net.fetch`.",
      shape: recordOf({
        allowed_domains: {
          shape: arrayOf({ ...TEXT, meaning: "host" }),
          doc: "The hosts that may be reached; without this key, any. `*.example.com` covers `example.com` and all below it, and `example.com:8443` that port alone.",
        },
        allowed_methods: {
          shape: arrayOf({ type: "string", values: HTTP_METHODS }),
          doc: "The HTTP methods that may be used; without this key, any.",
        },
        max_response_bytes: { shape: LIMIT, doc: "The largest response. By default 10485760 (10 MiB)." },
        timeout_ms: { shape: LIMIT, doc: "The milliseconds that a request may take. By default 30000." },
        allow_redirects: { shape: BOOLEAN, doc: "Whether redirects are followed, as by default. Each hop is checked." },
      }),
    },
    fs_policy: {
      isNullable: true,
      doc: "Limits on `fs.read` and `fs.write`. Without it, a live run can touch no file.",
      shape: recordOf({
        allowed_roots: {
          shape: { type: "array", items: NON_EMPTY_TEXT, isNonEmpty: true },
          required: "always",
          doc: "The folders that may be read and written, from the working folder.",
        },
        max_read_bytes: { shape: LIMIT, doc: "The largest file that may be read. By default 10485760 (10 MiB)." },
        allow_delete: { shape: BOOLEAN, doc: "Whether `fs_delete` works. By default it does not." },
        max_list_entries: { shape: COUNT, doc: "The most entries that `fs_list` may give. By default 10000." },
      }),
    },
    llm_policy: {
      isNullable: true,
      doc: "Limits on `llm.call`.",
      shape: recordOf({
        allowed_models: {
          shape: { type: "array", items: { ...NON_EMPTY_TEXT, meaning: "model" }, isNonEmpty: true },
          doc: "The models that may be asked, as `PROVIDER/MODEL`; without this key, any. `*` stands for any text, as in `local/*`.",
        },
      }),
    },
    db_policy: {
      isNullable: true,
      doc: "Limits on `db.query`.",
      shape: recordOf({
        read_only: { shape: BOOLEAN, doc: "Whether every change to the database is refused. By default it is not." },
      }),
    },
    deny_flows: DENY_FLOWS,
  }),
};
