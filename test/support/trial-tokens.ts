import { generateKeyPairSync, sign } from 'node:crypto';

const { publicKey, privateKey } = generateKeyPairSync('ed25519');
const rawKey = Buffer.from(publicKey.export({ format: 'jwk' }).x, 'base64url');

/** The switch that has Chromium honour our tokens. */
export const TRUST_TOKENS = `--origin-trial-public-key=${rawKey.toString('base64')}`;

/** A real token of version 3, which ends after `days`. */
export function trialToken(origin: string, days: number, claims = {}, now = Date.now()) {
  const expiry = Math.round(now / 1000 + days * 86_400);
  const payload = Buffer.from(JSON.stringify({ origin, feature: 'WebMCP', expiry, ...claims }));
  const [version, length] = [Buffer.of(3), Buffer.alloc(4)];
  length.writeUInt32BE(payload.length);
  const signature = sign(null, Buffer.concat([version, length, payload]), privateKey);
  return Buffer.concat([version, signature, length, payload]).toString('base64');
}
