import { readTrialTokens } from '../../../../src/events/trial-token.ts';
import { trialToken } from '../../../support/trial-tokens.ts';

const SHOP = 'https://shop.test';

/** Each token is `[days left, other claims]`. */
function having(page, where, ...tokens) {
  const texts = tokens.map(([days, claims]) => trialToken(`${SHOP}:443`, days, claims, page.time));
  return page.emit('origin-trial', { header: [], [where]: readTrialTokens([texts.join(', ')], SHOP) });
}

export const ORIGIN_TRIAL_EXAMPLES = {
  'trial-token': {
    fails: {
      'expired on \\d{4}-': (page) => having(page, 'tags', [-1]),
      'within 29 days': (page) => having(page, 'header', [28.5], [-10]),
      'is for https://www.shop.test, not for https://shop.test': (page) =>
        having(page, 'tags', [90, { origin: 'https://www.shop.test:443', isSubdomain: true }]),
      'is for https://test,': (page) => having(page, 'tags', [90, { origin: 'https://test:443' }]),
      'is for http://shop.test,': (page) => having(page, 'tags', [90, { origin: 'http://shop.test:80' }]),
      'no WebMCP origin trial token and no polyfill': (page) =>
        having(page.tool(), 'header', [90, { feature: 'Other' }]).emit('origin-trial', { polyfill: false }),
      'info: .* may load a polyfill': (page) =>
        page.tool().emit('origin-trial', { header: [], polyfill: false, mayLoadPolyfill: true }),
      'in the body': (page) =>
        page.tool().emit('origin-trial', { header: [], tags: [], misplaced: true, polyfill: false }),
    },
    passes: {
      'a current token': (page) => having(page, 'tags', [31]),
      'a token for all subdomains': (page) => having(page, 'tags', [90, { origin: 'https://test', isSubdomain: true }]),
      'a good token among bad ones': (page) =>
        having(page, 'tags', [-5], [900, { origin: 'https://stage.test' }], [90]),
      'a good header that is heard of after a bad tag': (page) => having(having(page, 'tags', [-5]), 'header', [90]),
      'a bad token of another trial': (page) => having(page, 'tags', [-5, { feature: 'Other' }]),
      'a polyfill that stood aside': (page) => page.tool().emit('origin-trial', { header: [], polyfill: true }),
      'a bad tag beside a header that was not seen': (page) =>
        page.emit('origin-trial', { tags: [{ origin: SHOP, endsAt: 0, fits: true }] }),
      'a response that was not seen': (page) => page.tool(),
    },
  },
};
