import { type ILookaheadStrategy, LLkLookaheadStrategy } from "chevrotain";

type Alternation = ILookaheadStrategy["buildLookaheadForAlternation"];
type Optional = ILookaheadStrategy["buildLookaheadForOptional"];

/** Works out each decision when it is first met. Doing all of them at once would delay every command, and most go unused. */
export class LazyLookahead extends LLkLookaheadStrategy {
  override buildLookaheadForAlternation(...options: Parameters<Alternation>): ReturnType<Alternation> {
    return onFirstUse(() => super.buildLookaheadForAlternation(...options));
  }

  override buildLookaheadForOptional(...options: Parameters<Optional>): ReturnType<Optional> {
    return onFirstUse(() => super.buildLookaheadForOptional(...options));
  }
}

function onFirstUse<This, Argument, Result>(
  build: () => (this: This, argument?: Argument) => Result,
): (this: This, argument?: Argument) => Result {
  let built: ReturnType<typeof build> | undefined;
  return function (argument) {
    built ??= build();
    return built.call(this, argument);
  };
}
