import { isIP } from 'node:net';
import { parseArgs } from 'node:util';
import { LauncherError } from './errors.ts';

export interface Options {
  help: boolean;
  version: boolean;
  /** The person's own site. Without one, the demo opens. */
  url: string | undefined;
  /** Where a headless run saves its picture. Without it, a window opens. */
  screenshot: string | undefined;
}

const DEFAULT_SCREENSHOT = 'webmcp-lens.png';

export const HELP = `Usage: webmcp-lens [URL] [--screenshot FILE]

Opens a browser with WebMCP on, WebMCP Lens loaded and DevTools on the WebMCP tab.

  URL                Your site, such as localhost:3000. Without one, the demo shop opens.
  --screenshot FILE  Run headless: print what the panel recorded, save a picture and exit.
                     It runs one tool of the demo, and never a tool of your site.
                     With no display this is the default, and FILE is ${DEFAULT_SCREENSHOT}.
  -h, --help         Show this help.
  -v, --version      Show the version.

Set CHROME_PATH to choose the Chrome, Chromium or Edge to run.`;

const FLAGS = {
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
  screenshot: { type: 'string' },
} as const;

function usageError(problem: string): LauncherError {
  return new LauncherError(`${problem} See webmcp-lens --help.`);
}

/** Development servers speak plain HTTP, and are known by an address, a local name or a port other than 443. */
function withLikelyScheme(text: string): URL | null {
  const secure = URL.parse(`https://${text}`);
  if (!secure) return null;
  const isLocal = /^[^.]+$|\.(localhost|local|test)$/.test(secure.hostname) || isIP(secure.hostname) !== 0;
  return isLocal || secure.port ? new URL(`http://${text}`) : secure;
}

function parseUrl(argument: string): string {
  const text = argument.trim();
  // npm keeps for itself any option that comes before "--", and passes on only its value.
  if (/^[^:]*\.(png|jpe?g|webp)$/i.test(text)) {
    throw usageError(`To save ${text}, write --screenshot before it; with npm, npm start -- --screenshot ${text}.`);
  }
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))/i.test(text);
  // A URL parser would take a file, or a port by itself, for a host name.
  const lacksHost = /^([./\\]|\d+$|[^/]*\.html?$)/.test(text);
  const url = lacksHost ? null : hasScheme ? URL.parse(text) : withLikelyScheme(text);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw usageError(`"${argument}" is not an http or https URL, such as localhost:3000 or https://example.com.`);
  }
  return url.href;
}

export function hasDisplay(platform: NodeJS.Platform, env: NodeJS.ProcessEnv): boolean {
  return platform === 'darwin' || platform === 'win32' || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);
}

export function parseOptions(args: string[], display: boolean): Options {
  // Not strict, because Node's own messages for these mistakes give advice that does not apply here.
  const { values, positionals, tokens } = parseArgs({ args, options: FLAGS, strict: false, tokens: true });
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    if (!Object.hasOwn(FLAGS, token.name)) throw usageError(`Unknown option ${token.rawName}.`);
    if (token.name === 'screenshot' && (!token.value || /^-|^https?:\/\//.test(token.value))) {
      throw usageError('--screenshot needs a file name, such as panel.png.');
    }
  }
  const [url, ...extra] = positionals;
  if (extra.length > 0) throw usageError(`Expected one URL, but got ${positionals.length}: ${positionals.join(' ')}.`);
  return {
    help: Boolean(values.help),
    version: Boolean(values.version),
    url: url === undefined ? undefined : parseUrl(url),
    screenshot: typeof values.screenshot === 'string' ? values.screenshot : display ? undefined : DEFAULT_SCREENSHOT,
  };
}
