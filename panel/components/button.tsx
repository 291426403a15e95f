import type { ButtonHTMLAttributes, VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';

type ButtonProps = { text: string; look?: string } & Omit<ButtonHTMLAttributes<HTMLButtonElement>, 'children'>;

/** `look` is one or more of `primary`, `plain`, `link` and `chip`. */
export function Button({ text, look, ...attributes }: ButtonProps): VNode {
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

const CONFIRMATION_MS = 1500;

interface CopyProps {
  /** Called on the click, so large values cost nothing until then. */
  text: () => string | Promise<string>;
  label?: string;
  title?: string;
}

function toBlob(text: string): Blob {
  return new Blob([text], { type: 'text/plain' });
}

export function CopyButton({ text, label = 'Copy', title }: CopyProps): VNode {
  const [outcome, setOutcome] = useState<string>();
  // Not an effect, which would keep the first `text`, and with it a model that has since been cleared.
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const confirm = (words: string): void => {
    setOutcome(words);
    clearTimeout(timer.current);
    timer.current = setTimeout(setOutcome, CONFIRMATION_MS, undefined);
  };
  const copy = (): void => {
    const given = text();
    // The browser allows a copy only soon after the click, but waits for an item that was promised by then.
    const written =
      typeof given === 'string'
        ? navigator.clipboard.writeText(given)
        : navigator.clipboard.write([new ClipboardItem({ 'text/plain': given.then(toBlob) })]);
    written.then(
      () => confirm('Copied'),
      () => confirm('The browser refused to copy'),
    );
  };
  return (
    <Button text={outcome ?? label} look="plain" title={title} aria-label={label} aria-live="polite" onClick={copy} />
  );
}

/** A hidden file input to draw, and the function that opens it. */
export function useFilePicker(onChoose: (file: File) => Promise<void>, testId?: string): [VNode, () => void] {
  const picker = useRef<HTMLInputElement>(null);
  const onChange = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    const file = input.files?.[0];
    // Otherwise choosing the same file again would not count as a change.
    input.value = '';
    if (file) void onChoose(file);
  };
  return [
    <input ref={picker} type="file" hidden data-testid={testId} onChange={onChange} />,
    () => picker.current?.click(),
  ];
}
