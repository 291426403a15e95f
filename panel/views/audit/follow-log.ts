import { effect, untracked } from '@preact/signals';
import { Auditor } from '../../../src/engine/audit/auditor.ts';
import type { EventLog } from '../../../src/engine/log/event-log.ts';
import type { Model } from '../../../src/engine/model/types.ts';
import { shownLog } from '../../store/log.ts';
import { auditState } from './audit-store.ts';
import { watchMessagesOnDemand } from './messages-on-demand.ts';

const SLICE_MS = 8;
/** The rest between two passes while events keep coming, and the least time between two reports during a long one. */
const REST_MS = 200;

/** Audits the log on show for as long as the panel lives, a slice at a time. */
export function followLog(): void {
  // Kept by model, so that coming back from a recording does not start the live page's audit again.
  const auditors = new WeakMap<Model, Auditor>();
  let auditor: Auditor;
  let timer: ReturnType<typeof setTimeout> | undefined;
  /** The model has changed since the latest pass began. */
  let isStale = false;
  let isMidPass = false;
  let isComplete = false;
  let reportedAt = -Infinity;

  function slice(): void {
    timer = undefined;
    if (!isMidPass && !isStale) return;
    if (!isMidPass) isStale = false;
    const deadline = performance.now() + SLICE_MS;
    isMidPass = !auditor.advance(() => performance.now() > deadline);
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
    const { model } = log;
    isStale = true;
    if (auditor?.model !== model) {
      // Its pass may have been left halfway, so another is due after it.
      isMidPass = auditors.has(model);
      auditor = auditors.get(model) ?? new Auditor(log, watchMessagesOnDemand);
      auditors.set(model, auditor);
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
