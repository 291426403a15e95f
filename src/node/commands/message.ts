import { createReadStream } from 'node:fs';
import { formatNumber, plural } from '../../common/text.ts';
import { checkText, decodeUtf8, tooLarge } from '../../engine/mcp/check-text.ts';
import { TEXT_SIZE } from '../../engine/mcp/limits.ts';
import { faultCounts, isRefused, STOPPED_AT_ERRORS, type TextReport, unlistedFaults } from '../../engine/mcp/report.ts';
import { meaningOfCode } from '../../engine/mcp/status.ts';
import { explained } from '../explained.ts';
import { requireFile } from './shared/inputs.ts';
import { type Entry, type Format, formatOption, printReport, type Report } from './shared/report.ts';
import { EXIT, type Subcommand } from './shared/subcommand.ts';
import { complain } from './shared/terminal.ts';

/** Stops reading at the limit, since standard input may never end. */
async function check(file: string): Promise<TextReport> {
  if (file !== '-') requireFile(file);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of (file === '-' ? process.stdin : createReadStream(file)) as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > TEXT_SIZE) return tooLarge();
    chunks.push(chunk);
  }
  return checkText(decodeUtf8(Buffer.concat(chunks)));
}

function reportOf(name: string, checked: TextReport): Report {
  const { verdict, counts, faults, exchanges, caveats, stopped } = checked;
  const ofFaults = faults.map(({ severity, rule, title, detail, fix, line, column }): Entry => {
    const [place, details] = [{ url: name, line, column }, detail ? [detail] : []];
    return { level: severity, failed: severity === 'error', subject: 'Faults', title, code: rule, details, place, fix };
  });
  const ofFailures = exchanges.flatMap(({ method = 'A request', subject = '', status, error, messages }): Entry[] => {
    if (!error && status !== 'tool-error') return [];
    const { name: kind, explanation } = meaningOfCode(error?.code);
    const title = `${`${method} ${subject}`.trim()}: ${error ? `${error.code ?? ''} ${kind}` : 'the result has isError'}`;
    const [place, details] = [{ url: name, line: messages.at(-1)?.line ?? 1 }, error && [error.message, explanation]];
    return [{ level: 'note', failed: false, subject: 'Errors that the messages report', title, details, place }];
  });
  const unlisted = unlistedFaults(checked);
  const notes = [
    ...(stopped === 'errors' ? [STOPPED_AT_ERRORS] : []),
    ...(unlisted > 0 ? [`${formatNumber(unlisted)} more faults are not listed.`] : []),
    ...caveats,
  ];
  const tally = [plural(counts.messages, 'message'), ...faultCounts(checked)];
  return {
    title: 'webmcp-lens message',
    sections: [{ title: name, notes, entries: [...ofFaults, ...ofFailures] }],
    passed: verdict !== 'invalid',
    summary: `${verdict.replace('-', ' ')}: ${tally.join(', ')}`,
  };
}

export default {
  summary: 'Check MCP messages, as the panel’s checker does.',
  define(command) {
    command.argument('<file>', 'messages, a curl command with its output, or a client’s log; - for standard input');
    command.addOption(formatOption(['text', 'json']));
    command.addHelpText(
      'after',
      '\nExit 0: every message is valid, even one that reports an error. 1: one is invalid. 2: it could not run.',
    );
  },
  async run(command) {
    const [file = ''] = command.args;
    const name = file === '-' ? 'stdin' : file;
    const checked = await explained(`Could not read ${name}`, () => check(file));
    await printReport(command.opts<{ format: Format }>().format, reportOf(name, checked), checked);
    if (isRefused(checked)) {
      complain(`${checked.faults[0]?.title}, so it was not checked.`);
      return EXIT.couldNotRun;
    }
    return checked.verdict === 'invalid' ? EXIT.failed : EXIT.passed;
  },
} satisfies Subcommand;
