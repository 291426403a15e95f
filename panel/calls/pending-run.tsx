// A run before its result: the question that may come first, the wait, and the way to cancel it.
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { clip } from '../../src/common/text.ts';
import { isPending } from '../../src/engine/calls/calls.ts';
import type { CallRow } from '../../src/engine/model/types.ts';
import { Button } from '../components/button.tsx';
import { onEscape } from '../components/keyboard.ts';
import { Alert } from '../components/parts.tsx';
import type { Run } from '../store/runs.ts';
import { useStore } from '../store/store.ts';

interface ConfirmationProps {
  label: string;
  /** The words on the two buttons. */
  answers: [yes: string, no: string];
  onAnswer: (agreed: boolean) => void;
  children: ComponentChildren;
}

/** The question takes the focus, not its button, so a held or repeated Enter cannot answer it. */
export function Confirmation({ label, answers: [yes, no], onAnswer, children }: ConfirmationProps): VNode {
  const box = useRef<HTMLDivElement>(null);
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

type ConfirmRunProps = Pick<ConfirmationProps, 'onAnswer'> & { name: string; no?: string };

export function ConfirmRun({ name, no = 'Cancel', onAnswer }: ConfirmRunProps): VNode {
  return (
    <Confirmation label="Run a destructive tool" answers={['Confirm run', no]} onAnswer={onAnswer}>
      <b>{clip(name)}</b> is marked destructive.
    </Confirmation>
  );
}

/** A page that answers sooner than this needs no word. */
const WAITING_NOTICE_MS = 300;

/** For any running call that WebMCP Lens made. */
export function CancelCall({ row, isInRow }: { row: CallRow; isInRow?: boolean }): VNode | null {
  const { isLive, session } = useStore();
  if (!isLive.value || row.run === undefined || !isPending(row)) return null;
  // The list's own keys move between rows, and the row's details have the same button.
  const inRow = isInRow && { look: 'link', tabIndex: -1 };
  return <Button text="Cancel" onClick={() => session.cancel(row)} {...inRow} />;
}

function Waiting({ run }: { run: Run }): VNode | null {
  const { cancelRun } = useStore();
  const [isLong, setLong] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setLong(true), WAITING_NOTICE_MS);
    return () => clearTimeout(timer);
  }, []);
  if (!isLong) return null;
  return (
    <div class="notice cluster" data-testid="waiting">
      <span class="spacer" role="status">
        Waiting for the page. It may be paused in the debugger, or busy.
      </span>
      <Button text="Cancel" onClick={() => cancelRun(run)} />
    </div>
  );
}

/** A run that has no call: it is waiting for the page, or was refused. */
export function PendingRun({ run }: { run: Run | undefined }): VNode | null {
  if (run?.isWaiting) return <Waiting key={run.id} run={run} />;
  return <Alert text={run?.refusal && `Not run. ${clip(run.refusal, 400)}`} look="notice warning" />;
}
