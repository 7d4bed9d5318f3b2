import { codeBlock, type Markup, paragraph, prose } from "../markup";

/** The built-in types and their cases, and the keywords that a newcomer may not know from other languages: a form, then its meaning. */
const WORDS: ReadonlyMap<string, readonly [string, string]> = new Map([
  ["Int", ["Int", "A signed 64-bit integer. An overflow ends the run."]],
  ["Float", ["Float", "A 64-bit floating-point number."]],
  ["Bool", ["Bool", "`true` or `false`."]],
  ["String", ["String", "Text. Lengths and positions count UTF-8 bytes."]],
  ["Unit", ["Unit", "The type with the one value `()`."]],
  ["ActorId", ["ActorId", "An actor, as `spawn` gives it and `send` takes it."]],
  ["List", ["List<T>", "Items of one type, in order."]],
  ["Map", ["Map<String, T>", "Values of one type under String keys, which are kept sorted."]],
  ["Option", ["Option<T>", "`Some(value)` or `None`."]],
  ["Result", ["Result<T, E>", "`Ok(value)` or `Err(error)`."]],
  ["Some", ["Some(value: T) -> Option<T>", "A value that is there."]],
  ["None", ["None: Option<T>", "No value."]],
  ["Ok", ["Ok(value: T) -> Result<T, E>", "A success."]],
  ["Err", ["Err(error: E) -> Result<T, E>", "A failure."]],
  ["Fn", ["Fn(A, B) -> R", "A function as a value. Naming a function needs the capabilities that calling it needs."]],
  ["intent", ['intent "purpose"', "Says what the function is for. It has no effect on a run."]],
  ["requires", ["requires condition", "Checked on entry. If it is false, the run ends and shows the arguments."]],
  [
    "ensures",
    ["ensures condition", "Checked on every return, with the value as `result`. If it is false, the run ends."],
  ],
  ["emit", ["emit value", "Adds the value to the run's UI output, and gives that value."]],
  ["spawn", ["spawn function", "Starts an actor that runs a function without parameters, and gives its `ActorId`."]],
  ["send", ["send actor message", "Puts the message in the actor's mailbox."]],
  ["receive", ["receive", "Waits for this actor's next message, which must have the type that is expected here."]],
]);

export function describeWord(word: string): Markup | undefined {
  const entry = WORDS.get(word);
  return entry && [codeBlock(entry[0]), paragraph(...prose(entry[1]))];
}
