import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { clip } from '../../src/common/text.ts';

interface Props {
  name: string;
  onAnswer: (confirmed: boolean) => void;
}

/** Asks before a destructive tool runs. */
export function ConfirmRun({ name, onAnswer }: Props): VNode {
  const question = useRef<HTMLDivElement>(null);
  // The question takes the focus, not its button, so a held or repeated Enter cannot answer it.
  useLayoutEffect(() => question.current?.focus(), []);
  return (
    <div
      ref={question}
      class="notice warning cluster"
      role="alertdialog"
      aria-label="Run a destructive tool"
      tabIndex={-1}
    >
      <span class="spacer">
        <b>{clip(name)}</b> is marked destructive.
      </span>
      <button type="button" class="primary" onClick={() => onAnswer(true)}>
        Confirm run
      </button>
      <button type="button" onClick={() => onAnswer(false)}>
        Cancel
      </button>
    </div>
  );
}
