import { plural } from '../../../common/text.ts';
import { MISPLACED_TOKEN, trialFault, trialVerdict } from '../../model/origin-trial.ts';
import type { PageDocument } from '../../model/types.ts';
import type { Evidence, RulesById } from '../types.ts';

const DAY_MS = 86_400_000;
const WARNING_DAYS = 30;

function checkToken(document: PageDocument): Evidence[] {
  // A frame with no tools, such as an advert, is somebody else's business.
  if (!document.top && document.tools.size === 0) return [];
  // A header that was not seen may hold a good token.
  if (!document.trial?.header) return [];
  const fault = trialFault(document);
  if (fault) return [{ text: fault }];
  const verdict = trialVerdict(document);
  if (verdict) {
    const days = Math.ceil((verdict.token.endsAt - document.shownAt) / DAY_MS);
    const text = `The WebMCP origin trial token ends on ${verdict.lastDay}, within ${plural(days, 'day')}.`;
    return days <= WARNING_DAYS ? [{ text, severity: 'warning' }] : [];
  }
  if (document.trial.polyfill !== false) return [];
  if (document.trial.mayLoadPolyfill && !document.trial.misplaced) {
    const text = 'The page has no WebMCP origin trial token. It may load a polyfill only where WebMCP is absent.';
    return [{ text, severity: 'info', fix: 'To be sure, open the page in a browser without the flag.' }];
  }
  const text = document.trial.misplaced
    ? MISPLACED_TOKEN
    : 'The page has no WebMCP origin trial token and no polyfill, so its tools exist only in a browser with the flag.';
  return [{ text, severity: 'warning' }];
}

export const ORIGIN_TRIAL_RULES: RulesById = {
  'trial-token': {
    severity: 'error',
    basis: 'specification',
    title: 'Visitors’ browsers may not turn WebMCP on',
    reason:
      'Without the testing flag, Chrome offers WebMCP only to a page with a current origin trial token for its own origin.',
    fix: 'Get or renew a token for this origin at https://developer.chrome.com/origintrials. Send it in an Origin-Trial header, or in a <meta http-equiv="origin-trial"> in the head.',
    document: checkToken,
  },
};
