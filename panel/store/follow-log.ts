import { effect, type Signal, untracked } from '@preact/signals';
import { auditorOf } from '../../src/engine/audit/auditor.ts';
import { listFindings } from '../../src/engine/audit/findings.ts';
import type { FindingTable } from '../../src/engine/model/types.ts';
import type { AuditState } from './audit.ts';
import type { LogState } from './log.ts';

const SLICE_MS = 8;
/** The least time between two reports while events keep coming. */
const REST_MS = 200;

/** Audits the log on show for as long as the panel lives, a slice at a time. */
export function followLog({ shownLog, recording }: LogState, auditState: Signal<AuditState>): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let table: FindingTable | undefined;
  let isComplete = false;
  let reportedAt = -Infinity;

  function slice(): void {
    const log = shownLog();
    const deadline = performance.now() + SLICE_MS;
    const hasCaughtUp = auditorOf(log).advance(() => performance.now() > deadline);
    const rest = reportedAt + REST_MS - performance.now();
    timer = hasCaughtUp && rest <= 0 ? undefined : setTimeout(guardedSlice, hasCaughtUp ? rest : 0);
    isComplete ||= hasCaughtUp;
    if (rest > 0) return;
    reportedAt = performance.now();
    // On a live page a fault that has been mended goes. A recording shows all that `check` would fail it for.
    auditState.value = { findings: listFindings(log.model, recording.value !== undefined), isComplete };
  }

  function guardedSlice(): void {
    try {
      untracked(slice);
    } catch (error) {
      // A stopped audit must not pass for a clean page.
      auditState.value = { ...auditState.peek(), fault: String(error) };
    }
  }

  effect(() => {
    const { findings } = shownLog().model;
    if (findings !== table) {
      [table, isComplete, reportedAt] = [findings, false, -Infinity];
      clearTimeout(timer);
      guardedSlice();
    } else if (auditState.peek().fault === undefined) timer ??= setTimeout(guardedSlice);
  });
}
