import { setFlagsFromString } from "node:v8";
import { HEAP_GROWTH_FLAG } from "../protocol/options";
import { connect } from "./lifecycle";
import { serve } from "./serve";

// The library picks the transport that the command line names, and has no default.
if (!process.argv.some((argument) => /^--(stdio|node-ipc|pipe|socket)\b/.test(argument))) process.argv.push("--stdio");

const connection = connect();
serve(connection);
connection.listen();

// Compiled code that was cached under other flags is refused, so this flag waits until the start is over.
// Electron may freeze V8's flags, so a client that starts the server in it passes the flag itself.
if (!process.versions.electron) setTimeout(() => setFlagsFromString(HEAP_GROWTH_FLAG), 1000).unref();
