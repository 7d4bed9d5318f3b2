import type { Location } from "../language/location";

/** Something was asked for in a way that cannot work, so nothing was done. The message is for the user. */
export class UsageProblem extends Error {
  override readonly name = "UsageProblem";

  constructor(
    message: string,
    readonly location?: Location,
  ) {
    super(message);
  }
}
