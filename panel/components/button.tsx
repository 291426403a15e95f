import type { ButtonHTMLAttributes, VNode } from 'preact';

type Props = { text: string; look?: string } & Omit<ButtonHTMLAttributes<HTMLButtonElement>, 'children'>;

/** `look` is one or more of `primary`, `plain`, `link` and `chip`. */
export function Button({ text, look, ...attributes }: Props): VNode {
  return (
    <button type="button" class={look} {...attributes}>
      {text}
    </button>
  );
}

/** A click handler for which a double click counts as one. */
export function once(act: () => void): (event: MouseEvent) => void {
  return ({ detail }) => (detail > 1 ? undefined : act());
}
