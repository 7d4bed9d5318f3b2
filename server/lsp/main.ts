import { setFlagsFromString } from "node:v8";
import { HEAP_GROWTH_FLAG } from "../protocol/options";
import { type Connection, createConnection, ErrorCodes, Message, ResponseError } from "./library";
import { serve } from "./serve";

/** The library cannot refuse a request before it looks for the handler, so such a request is sent to this one. */
const OUT_OF_TURN = "boruna/outOfTurn";

type Phase = "starting" | "serving" | "stopping";

const REFUSALS: Record<Phase, readonly [code: number, message: string]> = {
  starting: [ErrorCodes.ServerNotInitialized, "The first request must be `initialize`."],
  serving: [ErrorCodes.InvalidRequest, "The server is initialized already."],
  stopping: [ErrorCodes.InvalidRequest, "The server is shutting down."],
};

/** Before `initialize` and after `shutdown`, the protocol refuses each request and drops each notification but `exit`. */
function connect(): Connection {
  let phase: Phase = "starting";

  function isInTurn(method: string): boolean {
    if (method === "exit") return true;
    if (phase !== (method === "initialize" ? "starting" : "serving")) return false;
    if (method === "initialize") phase = "serving";
    if (method === "shutdown") phase = "stopping";
    return true;
  }

  const connection = createConnection({
    messageStrategy: {
      handleMessage(message, handle) {
        const isRequest = Message.isRequest(message);
        if (!(isRequest || Message.isNotification(message)) || isInTurn(message.method)) return handle(message);
        return isRequest ? handle(Object.assign(message, { method: OUT_OF_TURN })) : undefined;
      },
    },
  });
  connection.onRequest(OUT_OF_TURN, () => new ResponseError(...REFUSALS[phase]));
  return connection;
}

// The library picks the transport that the command line names, and has no default.
if (!process.argv.some((argument) => /^--(stdio|node-ipc|pipe|socket)\b/.test(argument))) process.argv.push("--stdio");

const connection = connect();
serve(connection);
connection.listen();

// Compiled code that was cached under other flags is refused, so this flag waits until the start is over.
// Electron may freeze V8's flags, so a client that starts the server in it passes the flag itself.
if (!process.versions.electron) setTimeout(() => setFlagsFromString(HEAP_GROWTH_FLAG), 1000).unref();
