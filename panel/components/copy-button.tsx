import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { Button } from './button.tsx';

const CONFIRMATION_MS = 1500;

interface Props {
  /** Called on the click, so large values cost nothing until then. */
  text: () => string | Promise<string>;
  label?: string;
  title?: string;
}

function toBlob(text: string): Blob {
  return new Blob([text], { type: 'text/plain' });
}

export function CopyButton({ text, label = 'Copy', title }: Props): VNode {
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
