import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { clip } from '../../src/common/text.ts';
import { Button } from '../components/button.tsx';
import { onEscape, useFocusReturn } from '../components/keyboard.ts';

interface Props {
  label: string;
  /** The words on the two buttons. */
  answers: [yes: string, no: string];
  onAnswer: (agreed: boolean) => void;
  children: ComponentChildren;
}

/** The question takes the focus, not its button, so a held or repeated Enter cannot answer it. */
export function Confirmation({ label, answers: [yes, no], onAnswer, children }: Props): VNode {
  const box = useRef<HTMLDivElement>(null);
  useFocusReturn(box);
  useLayoutEffect(() => box.current?.focus(), []);
  return (
    <div
      ref={box}
      class="notice warning cluster"
      role="alertdialog"
      aria-label={label}
      tabIndex={-1}
      data-own-keys
      onKeyDown={onEscape(() => onAnswer(false))}
    >
      <span class="spacer">{children}</span>
      <Button look="primary" text={yes} onClick={() => onAnswer(true)} />
      <Button text={no} onClick={() => onAnswer(false)} />
    </div>
  );
}

export function ConfirmRun({
  name,
  no = 'Cancel',
  onAnswer,
}: Pick<Props, 'onAnswer'> & { name: string; no?: string }): VNode {
  return (
    <Confirmation label="Run a destructive tool" answers={['Confirm run', no]} onAnswer={onAnswer}>
      <b>{clip(name)}</b> is marked destructive.
    </Confirmation>
  );
}
