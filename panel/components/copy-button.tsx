import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Button } from './button.tsx';

const CONFIRMATION_MS = 1500;

interface Props {
  /** Called on the click, so large values cost nothing until then. */
  text: () => string;
  label?: string;
}

export function CopyButton({ text, label = 'Copy' }: Props): VNode {
  const [outcome, setOutcome] = useState<string>();
  useEffect(() => {
    const timer = outcome && setTimeout(setOutcome, CONFIRMATION_MS, undefined);
    return () => clearTimeout(timer);
  }, [outcome]);
  const copy = (): void => {
    navigator.clipboard.writeText(text()).then(
      () => setOutcome('Copied'),
      () => setOutcome('The browser refused to copy'),
    );
  };
  return <Button text={outcome ?? label} look="plain" aria-label={label} aria-live="polite" onClick={copy} />;
}
