import { clip } from '../../../common/text.ts';
import { describeDialog, dialogOf } from '../../calls/page-change.ts';
import { describeRequest, isFailedRequest } from '../../calls/story.ts';
import { isReadOnly } from '../../model/actions.ts';
import type { CallRequest, CallRow } from '../../model/types.ts';
import type { Evidence, Rule } from '../types.ts';

/** A dialog that opens while a call runs holds the call up, whichever code opened it. */
function ownDialogs({ page, time, duration = Infinity }: CallRow): Evidence[] {
  const dialogs = page?.dialogs.filter(({ opened }) => opened.link === 'proven' || opened.time <= time + duration);
  return (dialogs ?? []).map((dialog) => ({ text: describeDialog(dialogOf(dialog)) }));
}

function unseenWrite(row: CallRow): Evidence[] {
  const { page, status, requests = [], time, duration = 0 } = row;
  if (!page?.unchanged || page.from !== page.to || page.dialogs.length > 0) return [];
  if (status !== 'ok' || isReadOnly(row.action)) return [];
  // A POST that the call did not wait for is more likely a ping than its write.
  const isWrite = ({ method, time: sent, duration: taken }: CallRequest): boolean =>
    /^(?:PUT|PATCH|DELETE)$/i.test(method) || (method === 'POST' && sent + taken / 2 < time + duration);
  const writes = requests.filter((request) => request.link === 'proven' && isWrite(request));
  const done = writes.find((request) => request.status >= 200 && request.status < 300);
  if (!done || writes.some(isFailedRequest)) return [];
  return [{ text: `${clip(describeRequest(done, row))}, and nothing on the page changed.` }];
}

export const PAGE_CHANGE_RULES: Rule[] = [
  {
    id: 'dialog-opened',
    severity: 'warning',
    basis: 'advice',
    title: 'A call opened a dialog',
    reason: 'An agent cannot answer alert, confirm or prompt. The call hangs, or goes on as if the person had said no.',
    fix: 'Open no dialog in a tool. Set consequentialHint so that the agent asks first, and take what a prompt asks for as a parameter.',
    call: ownDialogs,
  },
  {
    id: 'page-unchanged',
    severity: 'info',
    basis: 'advice',
    title: 'A write did not show on the page',
    reason: 'The server took the change, and the person still sees the page as it was.',
    fix: 'After the write, update the page’s state or load its data again, as the page’s own button does.',
    call: unseenWrite,
  },
];
