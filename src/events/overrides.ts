/** What happens in place of a call, or around it. `json` is empty for a result of `undefined`. */
export type OverrideRule =
  | { kind: 'delay'; ms: number }
  | { kind: 'result'; json: string }
  | { kind: 'error'; message: string }
  | { kind: 'hang' }
  | { kind: 'hold'; before: boolean; after: boolean };

/** What the person does with a held call. Before the tool runs, `continue` may carry other arguments. */
export type Decision = { kind: 'continue'; json?: string } | Extract<OverrideRule, { kind: 'result' | 'error' }>;

/** Commands that page script must not be able to give or hear. They reach the hook only by its private line. */
export type PrivateCommand = { ask?: string } &
  /** Overrides may be on their way to this document, so calls wait for the next `overrides`. */
  (
    | { type: 'expect-overrides' }
    /** Replaces all of the document's overrides, which go by the tool's name. `isLast`: nobody is left to decide. */
    | { type: 'overrides'; rules: Record<string, OverrideRule>; isLast?: boolean }
    | { type: 'decide'; call: number; decision: Decision }
  );

export function isPrivate(command: { type: string }): command is PrivateCommand {
  return command.type === 'overrides' || command.type === 'decide' || command.type === 'expect-overrides';
}
