/** A recording is a file from anywhere, and a `javascript:` URL in it must never be opened. */
export function webUrl(url: string): URL | undefined {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  return parsed && /^https?:$/.test(parsed.protocol) ? parsed : undefined;
}

/** As written: URLSearchParams would turn `?debug` into `?debug=`. */
function parametersOf({ search }: URL): string[] {
  return search.slice(1).split('&').filter(Boolean);
}

const nameOf = (parameter: string): string => parameter.replace(/=.*/s, '');

function queryOf(parameters: string[]): string {
  return parameters.length > 0 ? `?${parameters.join('&')}` : '';
}

/** The base's path goes in front, as far as the recorded one does not start with it. A file stands for the first page. */
function pathUnder(base: string, path: string, startPath: string): string {
  const isFile = /\.\w+$/.test(base);
  if (path === startPath && (isFile || path === '/')) return base;
  const folders = base
    .split('/')
    .slice(1, isFile ? -1 : undefined)
    .filter(Boolean);
  const shared = folders.findIndex((_, index) => `${startPath}/`.startsWith(`/${folders.slice(index).join('/')}/`));
  return ['', ...folders.slice(0, shared < 0 ? undefined : shared)].join('/') + path;
}

/** Moves a page of the site where the steps began to `base`, and keeps that address's own path and query. */
export function relocate(url: string, recordedStart: string, base: string): string | undefined {
  const [recorded, start, to] = [url, recordedStart, base].map(webUrl);
  if (!recorded || !to || recorded.origin !== start?.origin) return recorded?.href;
  const added = parametersOf(to);
  const kept = parametersOf(recorded).filter((parameter) => !added.map(nameOf).includes(nameOf(parameter)));
  const hash = recorded.hash || (recorded.href === start.href ? to.hash : '');
  return to.origin + pathUnder(to.pathname, recorded.pathname, start.pathname) + queryOf([...kept, ...added]) + hash;
}

/** As `relocate`, for each link to that site in a text, also one that is encoded in a query. It adds no query. */
export function moveLinks(text: string, recordedStart: string, base: string): string {
  const [from, to] = [recordedStart, base].map(webUrl);
  if (!from || !to || from.origin === to.origin || !text.includes(from.hostname)) return text;
  const [first = '', ...links] = text.split(from.origin);
  const moved = links.map((rest) => {
    if (/^(?:[\w-]|[.:]\w)/.test(rest)) return from.origin + rest;
    return to.origin + rest.replace(/^\/[^\s?#"'<>]*/, (path) => pathUnder(to.pathname, path, from.pathname));
  });
  return [first, ...moved]
    .join('')
    .replaceAll(encodeURIComponent(`${from.origin}/`), encodeURIComponent(`${to.origin}/`));
}

/** Such as `/tasks/9` for `/tasks/7`, where the same tools act on another thing. */
export function isOtherRecord(live: string, wanted: string): boolean {
  const [ours, theirs] = [wanted, live].map((url) => webUrl(url)?.pathname.split('/') ?? []);
  const isSameRoute = ours?.length === theirs?.length && ours?.[1] === theirs?.[1];
  const withoutIds = (url: string): string => url.replace(/(?<==|#.*\/)[\w-]*\d[\w-]*/g, '');
  return (
    live !== wanted && ((isSameRoute && ours?.join() !== theirs?.join()) || withoutIds(live) === withoutIds(wanted))
  );
}

/** Without the parameters that `base` adds to every page, which a page may keep or drop. */
export function withoutSwitches(url: string, base: string): string {
  const [parsed, switches = []] = [webUrl(url), webUrl(base) && parametersOf(new URL(base)).map(nameOf)];
  if (!parsed) return url;
  const kept = parametersOf(parsed).filter((parameter) => !switches.includes(nameOf(parameter)));
  return parsed.origin + parsed.pathname + queryOf(kept) + parsed.hash;
}

/**
 * The live page as a base: its origin, and the switches in its query. A parameter that changes among the `recorded`
 * addresses is no switch, and nor is one that another page happens to have too.
 */
export function baseOf(liveUrl: string, recorded: readonly string[]): string {
  const live = webUrl(liveUrl);
  if (!live) return '';
  const visited = [...new Set(recorded)].flatMap((url) => webUrl(url) ?? []);
  const isSwitch = (parameter: string): boolean => {
    const values = new Set(
      visited.map((url) => parametersOf(url).find((other) => nameOf(other) === nameOf(parameter))),
    );
    return values.size === 1 && (values.has(undefined) || visited[0]?.pathname === live.pathname);
  };
  return `${live.origin}/${queryOf(parametersOf(live).filter(isSwitch))}`;
}
