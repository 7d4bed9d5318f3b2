// The entry of the `dap` bundle. The program runs in this very process, so nothing can outlive the debugger.
import { Adapter } from "./adapter";

new Adapter().start(process.stdin, process.stdout);
