/** As in the reference, a failure of the user's input is an ordinary answer with `success: false`. */
export interface Answer {
  readonly success: boolean;
  readonly [key: string]: unknown;
}

export function failure(kind: string, message: string, details: object = {}): Answer {
  return { success: false, error_kind: kind, message, ...details };
}
