/** What is said about a problem. Each part is whole sentences in plain text, with names in backticks. */
export interface Explanation {
  /** What is wrong, in one sentence. It is the heading in a terminal. */
  readonly fact: string;
  readonly cause?: string | undefined;
  readonly wayOut?: string | undefined;
}

/** The parts as one text, for readers that show no more than that. Nothing takes it apart again. */
export function messageOf({ fact, cause, wayOut }: Explanation): string {
  return joinSentences(fact, cause, wayOut);
}

/** Copies the parts out of an object that has more to it. */
export function explanationOf({ fact, cause, wayOut }: Explanation): Explanation {
  return { fact, cause, wayOut };
}

export function joinSentences(...sentences: readonly (string | undefined)[]): string {
  let joined = "";
  for (const sentence of sentences) if (sentence) joined = joined ? `${joined} ${sentence}` : sentence;
  return joined;
}

/** The way out that a near miss suggests, if there is one. */
export function didYouMean(name: string | undefined): string | undefined {
  return name ? `Did you mean \`${name}\`?` : undefined;
}
