/** A value that does not have the type asked for, or is too large to write. The message is for the user. */
export class ValueError extends Error {}
