/** Why a request cannot be served, in words for the user. */
export class RequestProblem extends Error {}
