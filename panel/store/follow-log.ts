import { effect, type Signal, untracked } from '@preact/signals';
import { Auditor, auditorOf } from '../../src/engine/audit/auditor.ts';
import type { EventLog } from '../../src/engine/log/event-log.ts';
import type { AuditState } from './audit.ts';

const SLICE_MS = 8;
/** The rest between two passes while events keep coming, and the least time between two reports during a long one. */
const REST_MS = 200;

/** Audits the log on show for as long as the panel lives, a slice at a time. */
export function followLog(shownLog: () => EventLog, auditState: Signal<AuditState>): void {
  let auditor: Auditor;
  let timer: ReturnType<typeof setTimeout> | undefined;
  /** The model has changed since the latest pass began. */
  let isStale = false;
  let isComplete = false;
  let reportedAt = -Infinity;

  function slice(): void {
    timer = undefined;
    if (!auditor.isMidPass && !isStale) return;
    if (!auditor.isMidPass) isStale = false;
    const deadline = performance.now() + SLICE_MS;
    const isMidPass = !auditor.advance(() => performance.now() > deadline);
    isComplete ||= !isMidPass;
    if (!isMidPass || deadline - reportedAt > REST_MS) {
      reportedAt = deadline;
      auditState.value = { findings: auditor.findings(), isComplete };
    }
    timer = setTimeout(guardedSlice, isMidPass ? 0 : REST_MS);
  }

  function guardedSlice(): void {
    try {
      slice();
    } catch (error) {
      // A stopped audit must not pass for a clean page.
      auditState.value = { ...auditState.peek(), fault: String(error) };
    }
  }

  function follow(log: EventLog): void {
    isStale = true;
    if (auditor?.model !== log.model) {
      auditor = auditorOf(log);
      isComplete = false;
      reportedAt = -Infinity;
      clearTimeout(timer);
      guardedSlice();
    } else if (auditState.peek().fault === undefined) timer ??= setTimeout(guardedSlice);
  }

  effect(() => {
    const log = shownLog();
    untracked(() => follow(log));
  });
}
