// JavaScript, because Node 20 cannot load the TypeScript file that oxlint would find by itself.
import { defineConfig } from 'oxlint';

/** Who may import what. @type {Record<string, string[]>} */
const MAY_IMPORT = {
  'src/common': [],
  'src/events': ['common'],
  'src/page': ['common', 'events'],
  'src/engine': ['common', 'events'],
  'src/node': ['common', 'events', 'engine'],
  panel: ['common', 'events', 'engine'],
  background: ['common', 'events'],
  demo: [],
};

/** Inside these, a folder imports only those before it. @type {Record<string, string>} */
const LAYERS = {
  'src/engine': 'model schema form mcp calls resources sources log audit report recording session replay probe',
  panel: 'store components form overrides calls recording replay probe views shell extension',
};

const IN_EVERY_HOST = /^src\/(common|events|engine)/;
const VIEWS = /^panel\/(?!extension)/;
const HOST_GLOBALS =
  'window self document location navigator localStorage sessionStorage addEventListener requestAnimationFrame chrome process Buffer';

/** @type {(folder: string, area: string, laterLayers?: string[]) => import('oxlint').OxlintOverride} */
function importsOf(folder, area, laterLayers = []) {
  const areas = Object.keys(MAY_IMPORT).flatMap((other) => (other === area ? [] : other.replace('src/', '')));
  const barred = areas.filter((other) => !MAY_IMPORT[area].includes(other));
  const patterns = [
    { regex: `^(\\.\\./)+(src/)?(${barred.join('|')})/`, message: `See what ${area} may import in oxlint.config.js.` },
    laterLayers.length > 0 && { regex: `^(\\.\\./)+(${laterLayers.join('|')})/`, message: 'That is a later layer.' },
    IN_EVERY_HOST.test(folder) && {
      regex: '^(node:|@?preact|webextension|puppeteer)',
      message: 'This runs in every host.',
    },
    VIEWS.test(folder) && { regex: '^webextension', message: 'Views reach the browser through the store’s platform.' },
  ];
  return {
    files: [`${folder}/**`],
    rules: { 'no-restricted-imports': ['error', { patterns: patterns.filter(Boolean) }] },
  };
}

/** Source has types. Tests need none. @type {(level: 'error' | 'off') => import('oxlint').DummyRuleMap} */
const typed = (level) => ({
  'typescript/explicit-function-return-type': [level, { allowExpressions: true }],
  'typescript/no-unsafe-argument': level,
  'typescript/no-unsafe-assignment': level,
  'typescript/no-unsafe-call': level,
  'typescript/no-unsafe-member-access': level,
  'typescript/no-unsafe-return': level,
});

export default defineConfig({
  plugins: ['typescript', 'import', 'oxc', 'unicorn'],
  categories: { correctness: 'error' },
  ignorePatterns: ['dist', 'lib'],
  rules: {
    eqeqeq: 'error',
    'no-var': 'error',
    'prefer-const': 'error',
    'import/no-cycle': ['error', { ignoreTypes: false }],
    'typescript/no-explicit-any': 'error',
    'typescript/no-non-null-assertion': 'error',
    'typescript/no-misused-promises': 'error',
    'typescript/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    ...typed('error'),
  },
  overrides: [
    ...Object.keys(MAY_IMPORT).map((area) => importsOf(area, area)),
    ...Object.entries(LAYERS).flatMap(([area, names]) =>
      names.split(' ').map((layer, index, layers) => importsOf(`${area}/${layer}`, area, layers.slice(index + 1))),
    ),
    {
      files: ['src/{common,events,engine}/**'],
      // These two run only in the inspected page.
      excludeFiles: ['src/common/call-tool.ts', 'src/events/channel.ts'],
      rules: { 'no-restricted-globals': ['error', ...HOST_GLOBALS.split(' ')] },
    },
    { files: ['test/**'], rules: typed('off') },
  ],
});
