/** For `workspace/executeCommand`. Each takes one argument. */
export const SERVER_COMMANDS = {
  /** `RunStepArguments`. Answers as `workflow run --step --json`. */
  runStep: "boruna.runStep",
  /** `RunWorkflowArguments`. Answers as `workflow run --json`. */
  runWorkflow: "boruna.runWorkflow",
  /** `RunFileArguments`. Answers as `run --json`. */
  runFile: "boruna.runFile",
  /** `{ run }`, or nothing for every run. */
  cancelRun: "boruna.cancelRun",
  /** `{ policy }`, a `PolicyChoice.policy`. Without one, the project's files decide again. */
  choosePolicy: "boruna.choosePolicy",
  /** `{ file }`. Asks the user to choose among the policies near it. */
  askForPolicy: "boruna.askForPolicy",
  /** `{ file }`, a workflow or a step's source. Writes the least policy as `policy.json`, shows it, and answers its URI. */
  createPolicy: "boruna.createPolicy",
  /** `{ run }`, or nothing for the last run. Adds its calls to `demo.json`, shows it, and answers its URI. */
  createDemoAnswers: "boruna.createDemoAnswers",
  /** No argument. Writes the last run of a whole workflow as a scenario, shows it, and answers its URI. */
  saveAsTest: "boruna.saveAsTest",
  /** `{ workflow, step }`. Shows the step in `workflow.json`. */
  showStep: "boruna.showStep",
  /** `{ file, rule, title, offset }`. Applies the quick fix of that title nearest to the offset, as it is now. */
  applyFix: "boruna.applyFix",
  /** `{ file }`, or nothing for every folder. Applies every safe fix in the file's project, as one edit. */
  fixProject: "boruna.fixProject",
} as const;

/** What a client may implement, and list in `InitializationOptions.commands`. Each takes one argument. */
export const CLIENT_COMMANDS = {
  /** `FileParameters`. */
  pickPolicy: "boruna.pickPolicy",
  /** `{ workflow }`. */
  showGraph: "boruna.showGraph",
  /** `{ file }`, a framework app. */
  runApp: "boruna.runApp",
  /** `RunStepArguments` or `RunFileArguments`, with `policy` set to the editor's choice, if there is one. */
  debug: "boruna.debug",
  /** These two are VS Code's own, and take no argument. They follow a completion that leaves something to fill in. */
  showSignature: "editor.action.triggerParameterHints",
  showCompletions: "editor.action.triggerSuggest",
} as const;

export type ClientCommand = (typeof CLIENT_COMMANDS)[keyof typeof CLIENT_COMMANDS];

interface PolicyArgument {
  /** A built-in name or a file's URI, for this run only. */
  readonly policy?: string;
}

export interface RunFileArguments extends PolicyArgument {
  readonly file: string;
}

export interface RunWorkflowArguments extends PolicyArgument {
  /** The URI of `workflow.json`, or of its folder. */
  readonly workflow: string;
  /** The gates that pass without a question. */
  readonly approve?: readonly string[];
  /** From a trigger's id to its payload, as JSON text. */
  readonly triggers?: Readonly<Record<string, string>>;
}

export interface RunStepArguments extends RunWorkflowArguments {
  readonly step: string;
}

export type RunArguments = RunFileArguments | RunWorkflowArguments | RunStepArguments;
