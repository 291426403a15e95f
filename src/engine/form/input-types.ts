export interface MemberInput {
  key: string;
  input: Input;
  /** The person has edited this row, so it stays even when emptied, or while its key spells a declared property. */
  custom?: boolean;
}

interface Container {
  /** Came from a whole value, so a member that it lacks is absent, not untouched: nothing is filled in. */
  exact?: boolean;
  /** Which of a union's shapes was picked. Without it, the content decides. */
  shape?: number;
}

export interface ObjectInput extends Container {
  kind: 'object';
  entries: MemberInput[];
}

export interface ArrayInput extends Container {
  kind: 'array';
  items: Input[];
}

export type Input =
  | { kind: 'blank'; shape?: number }
  | { kind: 'literal'; value: boolean | null }
  /** With `shape`, the person picked that shape of a union, so the text is not taken for another. */
  | { kind: 'string' | 'number' | 'json'; text: string; shape?: number }
  | ObjectInput
  | ArrayInput;

export const BLANK: Input = { kind: 'blank' };
