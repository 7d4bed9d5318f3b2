import { createConnection } from "./library";
import { limitHeapGrowth } from "./limit-heap-growth";
import { serve } from "./serve";

// The library picks the transport that the command line names, and has no default.
if (!process.argv.some((argument) => /^--(stdio|node-ipc|pipe|socket)\b/.test(argument))) process.argv.push("--stdio");

const connection = createConnection();
serve(connection);
connection.listen();
limitHeapGrowth();
