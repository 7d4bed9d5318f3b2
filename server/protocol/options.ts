import type { ClientCommand } from "./commands";

/** All of it is optional: an editor that sends nothing gets a working server. */
export interface InitializationOptions {
  /** The client shows runs itself, from the run notifications, so the server shows no progress or result. */
  readonly showsRuns?: boolean;
  /** The editor reloads an unedited document when its file changes, so the disk counts even before it has done so. */
  readonly reloadsDocuments?: boolean;
  /** The client's own commands. A lens or a way out that needs one is offered only if it is listed. */
  readonly commands?: readonly ClientCommand[];
  /** When false, nothing runs until `TRUST_GRANTED` arrives. */
  readonly isTrusted?: boolean;
  /** The policy chosen earlier: a `PolicyChoice.policy`. */
  readonly policy?: string;
  readonly settings?: EditorSettings;
  /** What a diagnostic's code links to, with `{rule}` for its name. Else it is `rules.md#NAME` beside the server. */
  readonly ruleLink?: string;
}

/** Later changes arrive in `workspace/didChangeConfiguration`, as `{ settings: { boruna: EditorSettings } }`. */
export interface EditorSettings {
  /** Each kind is on unless it is false. */
  readonly inlayHints?: {
    readonly types?: boolean;
    readonly capabilities?: boolean;
    readonly dependencies?: boolean;
  };
}

/** Notification to the server, without parameters. */
export const TRUST_GRANTED = "boruna/trustGranted";

export const NOT_TRUSTED = "Nothing runs in a workspace that is not trusted. Findings and hovers still work.";

/** Notification from the server, without parameters: a graph or a policy in force may now be different. */
export const PROJECT_CHANGED = "boruna/projectChanged";

/** The parameters of a request about one file. Files are URIs throughout the protocol. */
export interface FileParameters {
  readonly file: string;
}

/** Request, without parameters: answered once the findings of every earlier change have been published. */
export const WHEN_CHECKED = "boruna/whenChecked";

/** For the server's Node. Left alone, V8 lets the heap grow to four times what is live before it collects. */
export const HEAP_GROWTH_FLAG = "--heap-growing-percent=50";
