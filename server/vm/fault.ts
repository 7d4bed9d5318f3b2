import type { Location } from "../language/location";
import type { Denial, ErrorKind } from "./run-error";

/** A run-time error on its way up the stack. Each frame that it leaves adds its site. */
export class Fault extends Error {
  readonly kind: ErrorKind;
  readonly denial: Denial | undefined;
  readonly sites: number[] = [];
  /** Set where the place to show is not the innermost site. */
  location: Location | undefined;

  constructor(kind: ErrorKind, message: string, denial?: Denial) {
    super(message);
    this.kind = kind;
    this.denial = denial;
  }
}
