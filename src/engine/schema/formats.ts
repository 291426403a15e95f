const LEAP_YEAR = String.raw`(\d\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)`;
const DAY = String.raw`((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)`;
const DATE = String.raw`(\d{4}-${DAY}|${LEAP_YEAR}-02-29)`;
const CLOCK = String.raw`([01]\d|2[0-3]):[0-5]\d`;
const TIME = String.raw`${CLOCK}:[0-5]\d(\.\d+)?(Z|[+-]${CLOCK})`;
const HOST = String.raw`[A-Za-z\d]+([.-][A-Za-z\d]+)*`;
const BYTE = String.raw`(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;
const ADDRESS = { pattern: String.raw`^[A-Za-z][A-Za-z\d+.-]*:\S+$`, example: 'https://example.com/' };

/** The values of `format` that sites commonly enforce. Each example is reserved for examples, so it reaches nobody. */
export const FORMATS = new Map<unknown, { pattern: string; example: string }>([
  ['date', { pattern: `^${DATE}$`, example: '2030-01-07' }],
  ['date-time', { pattern: `^${DATE}T${TIME}$`, example: '2030-01-07T10:00:00Z' }],
  // Zod writes this format for a time with no zone.
  ['time', { pattern: `^${CLOCK}`, example: '10:00:00Z' }],
  ['duration', { pattern: String.raw`^P[\dT]`, example: 'PT1H' }],
  ['email', { pattern: String.raw`^[^\s@]+@${HOST}\.[A-Za-z]{2,}$`, example: 'probe@example.com' }],
  ['hostname', { pattern: `^${HOST}$`, example: 'example.com' }],
  ['ipv4', { pattern: String.raw`^${BYTE}(\.${BYTE}){3}$`, example: '192.0.2.1' }],
  ['ipv6', { pattern: String.raw`^[\dA-Fa-f]*:[\dA-Fa-f:.]+$`, example: '2001:db8::1' }],
  ['uri', ADDRESS],
  ['url', ADDRESS],
  [
    'uuid',
    {
      pattern: String.raw`^[\dA-Fa-f]{8}(-[\dA-Fa-f]{4}){3}-[\dA-Fa-f]{12}$`,
      example: '00000000-0000-4000-8000-000000000000',
    },
  ],
]);
