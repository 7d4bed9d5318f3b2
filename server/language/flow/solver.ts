/** One question to a `Solver`. Its answer only ever grows, and is the very same value when it has not. */
export interface Question<Answer> {
  answer: Answer;
  /** How often the answer has grown, so that a question in a cycle can settle for less detail. */
  revisions: number;
  state: "new" | "open" | "answered";
  readers: Question<Answer>[] | undefined;
  readonly compute: (question: Question<Answer>) => Answer;
}

/**
 * Answers questions that rest on each other, in cycles too, and only those that are asked. It keeps a stack of its own,
 * since chains of calls may be thousands long: a computation that meets a new question is run again after that one.
 */
export class Solver<Answer> {
  private readonly stack: Question<Answer>[] = [];
  private reader: Question<Answer> | undefined;

  constructor(private readonly least: Answer) {}

  question(compute: Question<Answer>["compute"]): Question<Answer> {
    return { answer: this.least, revisions: 0, state: "new", readers: undefined, compute };
  }

  /** The final answer; inside a computation, the answer so far. */
  ask(question: Question<Answer>): Answer {
    const { reader, stack } = this;
    if (question.state === "new") stack.push(question);
    if (!reader) this.solve();
    else if (!question.readers) question.readers = [reader];
    else if (question.readers.at(-1) !== reader) question.readers.push(reader);
    return question.answer;
  }

  private solve(): void {
    const { stack } = this;
    for (let question = stack.at(-1); question; question = stack.at(-1)) {
      if (question.state === "answered") {
        stack.pop();
        continue;
      }
      const height = stack.length;
      question.state = "open";
      this.reader = question;
      const answer = question.compute(question);
      this.reader = undefined;
      if (stack.length > height) continue;
      stack.pop();
      question.state = "answered";
      if (answer === question.answer) continue;
      question.answer = answer;
      question.revisions++;
      for (const reader of question.readers?.splice(0) ?? []) {
        if (reader.state !== "answered") continue;
        reader.state = "open";
        stack.push(reader);
      }
    }
  }
}
