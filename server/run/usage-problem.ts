import type { Location } from "../language/location";

/** The run was asked for in a way that cannot work, so nothing ran. The command line exits with 2. */
export class UsageProblem extends Error {
  constructor(
    message: string,
    readonly location?: Location,
  ) {
    super(message);
  }
}
