// These check recordings, which need no browser.
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeRecording } from '../../src/engine/recording/write.ts';
import { useCommand } from '../support/command.ts';
import { ABOUT, Story } from '../support/story.ts';

const command = useCommand();
const check = (...args) => command.run(['check', ...args], { CHROME_PATH: 'missing' });
const configure = (config, file = 'webmcp-lens.config.mjs') =>
  command.write(file, `export default ${JSON.stringify(config)}`);
const record = async (name, story) => command.write(name, await (await writeRecording(story.log.events, ABOUT)).text());

test('a config gives targets, severities and exceptions, from its own folder, and flags win', async () => {
  for (const folder of ['site', 'site/src']) mkdirSync(join(command.folder, folder));
  command.write('site/src/tools.ts', '');
  const original = { url: 'webpack://shop/./src/tools.ts', line: 7, column: 3 };
  const source = { url: 'https://shop.example/main.js', line: 1, column: 1, original };
  const story = new Story().open().tool('known', { description: '' }).tool('bad name');
  await record('site/run.jsonl', story.add({ type: 'tool-added', name: 'blank', definition: { json: '{}' }, source }));
  await record('sound.jsonl', new Story().open().tool('sound'));
  const found = JSON.parse((await check('site/run.jsonl', '--format', 'json')).stdout).findings;
  const others = found.filter(({ rule }) => rule !== 'description-missing');
  const rules = { ...Object.fromEntries(others.map(({ rule }) => [rule, 'off'])), 'description-missing': 'warning' };
  const ignore = [{ rule: 'description-missing', subject: 'known' }];
  configure({ targets: ['run.jsonl'], failOn: 'warning', rules, ignore }, 'site/lens.mjs');

  const [github, json, other] = await Promise.all([
    check('--config', 'site/lens.mjs', '--format', 'github'),
    check('--config', 'site/lens.mjs', '--format', 'json', '--fail-on', 'error'),
    check('--config', 'site/lens.mjs', 'sound.jsonl'),
  ]);
  expect([github.code, json.code, other.code]).toEqual([1, 0, 0]);
  expect(github.stdout.match(/^::.*?::/gm)).toEqual([
    '::warning file=site/src/tools.ts,line=7,col=3,title=blank%3A description-missing::',
  ]);
  expect(github.stdout).toMatch(/1 warning \(\d+ findings? turned off, 1 finding ignored\)\n$/);
  expect(JSON.parse(json.stdout)).toMatchObject({ turnedOff: others.length, ignored: 1 });
  expect(json.stdout).not.toContain('webpack:');
  expect(other.stdout).not.toContain('run.jsonl');
});

test('a wrong config gets exit 2 and its cause', async () => {
  const cases = [
    ['{ targets: [ }', 'It has a syntax error'],
    ['[]', 'Its default export must be an object'],
    [`{ target: ['a'] }`, '“target” is an unknown member. The members are targets,'],
    [`{ rules: { ecko: 'off' } }`, 'the unknown rule "ecko"'],
    [`{ rules: { echo: 'loud' }, targets: 'a' }`, /“targets” must be Array.*“rules.echo” must be \("off".*"loud"/],
    [`{ ignore: [{ subject: 'a' }] }`, '“ignore.0.rule” is missing'],
    [`{ routes: ['doctors/:id'] }`, 'a route is a path'],
    [`{ targets: ['a.jsonl'], setup: 'gone.mjs' }`, 'gone.mjs: There is no such file'],
    [`{ targets: ['a.jsonl'], baseline: 'out.jsonl' }`, '--save would replace the input'],
  ];
  const results = await Promise.all(
    cases.map(([text], index) => {
      command.write(`${index}.mjs`, `\ufeffexport default ${text}\r\n`);
      return check('--config', `${index}.mjs`, '--save', 'out.jsonl');
    }),
  );
  for (const [index, { code, stderr }] of results.entries()) {
    expect(stderr).toMatch(cases[index][1]);
    expect(code).toBe(2);
  }
});

test('the pages of a route share an entry, and a page that the baseline lacks does not pass', async () => {
  const doctor = (id) => new Story().open(`https://clinic.example/doctors/${id}`).tool('book');
  await record('1.jsonl', doctor(1).tool('review'));
  await record('2.jsonl', doctor(2));
  const written = () => JSON.parse(readFileSync(join(command.folder, 'surface.json'), 'utf8')).pages;
  const withoutConfig = (...args) => check('--no-config', '--baseline', 'surface.json', ...args);
  const gone = { code: 1, stdout: expect.stringContaining('The tool is gone') };
  configure({ baseline: 'surface.json', routes: ['/doctors/:id'] });

  await withoutConfig('1.jsonl', '--update');
  expect(await Promise.all([withoutConfig('2.jsonl', '--fail-on', 'never'), check('2.jsonl')])).toMatchObject([
    { code: 1, stdout: expect.stringContaining('/doctors/2 was not compared') },
    gone,
  ]);
  expect(await check('1.jsonl', '2.jsonl', '--update'), 'they differ, and the first is written').toMatchObject(gone);
  expect(written()).toMatchObject([{ page: '/doctors/:id', route: true, tools: { length: 2 } }]);
  expect(await withoutConfig('2.jsonl')).toMatchObject(gone);
});
